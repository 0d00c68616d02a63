"""What the plain interpreter says of two tasks, and random pairs to ask it about."""

from dataclasses import replace
from itertools import count

from soundplan import parse, rename
from soundplan.pddl import InputError, read_plan, write_domain, write_problem
from soundplan.pddl import formulas as f
from soundplan.pddl.trees import rebuild, walk
from tests.random_tasks import CHANGING, random_task
from tests.verifier.reference import COST, Interpreter, without_cost


def difference(reference, task, most):
    """ "same", "differs", or None if `most` states do not settle it. Names go as they are."""
    one, other = Interpreter(reference), Interpreter(task)
    queue, gaps = [(one.start, other.start, ())], {}
    for ours, theirs, plan in queue:
        gap = spent(reference, ours, plan) - spent(task, theirs, plan)
        known = gaps.setdefault((without_cost(ours), without_cost(theirs)), set())
        if gap in known or len(known) == 2:
            continue
        known.add(gap)
        if len(gaps) > most:
            return None
        steps, others = one.successors(ours), other.successors(theirs)
        if steps.keys() != others.keys() or one.is_goal(ours) != other.is_goal(theirs):
            return "differs"
        if one.is_goal(ours) and one.judge(plan) != other.judge(plan):
            return "differs"
        queue += [(steps[step], others[step], (*plan, step)) for step in steps]
    return "same"


def spent(task, state, plan):
    return dict(state.values)[COST] if task.problem.metric else len(plan)


def kind_of_witness(reference, task, lines):
    """The kind of difference that `lines` show, or None if they are no witness."""
    steps = read_plan(lines)
    outcomes = [Interpreter(one).judge(steps) for one in (reference, task)]
    refused = [o.fault if isinstance(o.fault, int) else None for o in outcomes]
    if refused != [None, None]:
        return {(len(steps), None): "allows", (None, len(steps)): "forbids"}.get(tuple(refused))
    if outcomes[0].fault != outcomes[1].fault:
        return "goal"
    return "cost" if outcomes[0].value != outcomes[1].value else None


def random_pair(rng, features):
    """A task, and a copy that may have a slip, a predicate turned into its opposite, or both."""
    reference = task = random_task(rng, features)
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        task = with_slip(rng, task)
    return reference, with_opposite(rng, task) if rng.random() < 0.4 else task


def with_slip(rng, task):
    while True:
        try:
            return reread(_slip(rng, task))
        except InputError:
            continue


def reread(task):
    return parse(write_domain(task.domain), write_problem(task.problem))


def _slip(rng, task):
    domain, problem, draw = task.domain, task.problem, rng.random()
    if draw < 0.1:
        lost = rng.choice(problem.facts)
        problem = replace(problem, facts=tuple(fact for fact in problem.facts if fact != lost))
    elif draw < 0.15 and problem.values:
        problem = replace(
            problem, values=tuple(rng.sample(problem.values, len(problem.values) - 1))
        )
    elif draw < 0.2 and problem.metric:
        problem = replace(problem, metric=None)
    elif draw < 0.3:
        problem = replace(problem, goal=_changed(rng, problem.goal))
    elif draw < 0.4 and domain.rules:
        rules, place = [*domain.rules], rng.randrange(len(domain.rules))
        rules[place] = rules[place]._replace(body=_changed(rng, rules[place].body))
        domain = replace(domain, rules=tuple(rules))
    else:
        actions, place = [*domain.actions], rng.randrange(len(domain.actions))
        part = rng.choice(["precondition", "effect"])
        changed = _changed(rng, getattr(actions[place], part))
        actions[place] = replace(actions[place], **{part: changed})
        domain = replace(domain, actions=tuple(actions))
    return replace(task, domain=domain, problem=problem)


def _changed(rng, formula):
    """`formula` with one of its nodes changed."""
    chosen, places = rng.randrange(len([*walk(formula)])), count()

    def visit(node):
        if next(places) != chosen:
            return rebuild(node, visit)
        match node:
            case f.And(parts) | f.Or(parts) if parts:
                extra = f.Atom(rng.choice(["r", "s", "t"]))
                return type(node)(rng.choice([parts[1:], parts[:-1], (*parts, extra), parts * 2]))
            case f.Atom(name, terms):
                return rng.choice([f.Not(node), f.And(), f.Atom(name, ("a",) * len(terms))])
            case f.Not(body) | f.When(_, body):
                return body
            case f.Compare():
                return replace(node, operator=rng.choice(f.COMPARISONS))
            case f.Update():
                return replace(node, operator=rng.choice(["increase", "decrease", "assign"]))
            case f.Fluent() | f.Arithmetic() | int():
                return rng.choice([0, 1, f.Arithmetic("-", (node, node))])
        return node

    return visit(formula)


def with_opposite(rng, task):
    """It means the same, unless one step both adds and deletes the fact."""
    atom = f.Atom(rng.choice([name for name, arity in CHANGING.items() if not arity]))

    def turned(node):
        if node in (atom, f.Not(atom)):
            return f.Not(atom) if node == atom else atom
        return rebuild(node, turned)

    domain, problem = task.domain, task.problem
    actions = [
        replace(one, precondition=turned(one.precondition), effect=turned(one.effect))
        for one in domain.actions
    ]
    rules = [rule._replace(body=turned(rule.body)) for rule in domain.rules]
    facts = tuple(sorted({*problem.facts} ^ {atom.fact}))
    domain = replace(domain, actions=tuple(actions), rules=tuple(rules))
    problem = replace(problem, facts=facts, goal=turned(problem.goal))
    return reread(replace(task, domain=domain, problem=problem))


def shuffled(rng, task):
    """`task` under new names, with its parameters, actions and objects in other orders."""
    task = rename(task, "random", rng.randrange(100)).task

    def mixed(items):
        return tuple(rng.sample(items, len(items)))

    actions = [replace(one, parameters=mixed(one.parameters)) for one in task.domain.actions]
    problem = replace(task.problem, objects=mixed(task.problem.objects))
    return reread(
        replace(task, domain=replace(task.domain, actions=mixed(actions)), problem=problem)
    )
