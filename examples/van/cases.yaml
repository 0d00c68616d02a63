- name: a box can be delivered
  problem: problem.pddl
  plan: [(load apples depot), (drive depot shop), (unload apples shop)]
  expect: valid

- name: the van must be where the box is
  problem: problem.pddl
  plan: [(drive depot shop), (load apples depot)]
  expect: refused

- name: the van holds one box at most
  problem: problem.pddl
  never: (exists (?x ?y - box) (and (loaded ?x) (loaded ?y) (not (= ?x ?y))))
