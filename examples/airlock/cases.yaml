- name: she can get out
  problem: problem.pddl
  plan:
    - (open inner)
    - (walk inner cabin chamber)
    - (close inner)
    - (open outer)
    - (walk outer chamber outside)
  expect: valid

- name: a closed door stops her
  problem: problem.pddl
  plan: [(walk inner cabin chamber)]
  expect: refused

- name: the air stays in
  problem: problem.pddl
  never: (and (is-open inner) (is-open outer))
