"""Small random tasks and plans. One seed always gives the same ones."""

from dataclasses import replace
from itertools import islice
from random import Random

from hypothesis import strategies as st

from soundplan import parse
from soundplan.pddl import Step, trees
from soundplan.pddl import formulas as f
from soundplan.pddl.task import Rule, Signature
from tests.verifier.reference import Interpreter

STRIPS = frozenset()
CLASSICAL = STRIPS | {"costs"}
RICH = CLASSICAL | {"adl", "rules", "numbers", "vars"}
EVERYTHING = RICH | {"unbounded", "preferences", "constraints"}

OBJECTS = ["a", "b", "c"]
ACTIONS = ["act0", "act1", "act2", "act3"]
CHANGING = {"p": 1, "q": 1, "r": 0, "s": 0, "t": 0}
STATIC = {"link": 2}
MODALITIES = [
    "at end {p}", "always {p}", "sometime {p}", "within {t} {p}", "at-most-once {p}",
    "sometime-after {p} {q}", "sometime-before {p} {q}", "always-within {t} {p} {q}",
    "hold-during {t} {later} {p}", "hold-after {t} {p}",
]  # fmt: skip


class _Writer:
    """Typed STRIPS with negation and equality, and any of these `features`:

    costs        total-cost, some of whose amounts are unset
    adl          connectives, quantifiers, conditional effects and `either`
    rules        derived predicates, recursive and negated
    numbers      fluents that stay within bounds, some of them unset
    vars         actions with :vars
    unbounded    any update and any cost, so that the states may have no end
    preferences  in preconditions, the goal and :constraints, with a metric that counts them
    constraints  hard trajectory constraints
    gaps         many more comparisons, so that many conditions are unknown
    """

    def __init__(self, rng, features):
        self.rng, self.features = rng, features
        self.derived = {"d": 1, "e": 1} if "rules" in features else {}
        self.preferences = []

    def uses(self, feature, chance):
        return feature in self.features and self.rng.random() < chance

    def pick(self, *choices):
        return self.rng.choice(choices)

    def several(self, least, most, make, *arguments):
        return " ".join(make(*arguments) for _ in range(self.rng.randint(least, most)))

    def variable(self, name):
        either = self.uses("adl", 0.15)
        return f"{name} - {'(either tiny big)' if either else self.pick('small', 'thing')}"

    def atom(self, terms, arities):
        name = self.pick(*arities)
        return f"({' '.join([name, *self.rng.choices(terms, k=arities[name])])})"

    def literal(self, terms, arities):
        atom = self.atom(terms, arities)
        return atom if self.rng.random() < 0.6 else f"(not {atom})"

    def expression(self, terms, depth=1):
        if depth and self.rng.random() < 0.3:
            sign = self.pick(*"+-*/")
            operands = self.several(2 - (sign == "-"), 2, self.expression, terms, depth - 1)
            return f"({sign} {operands})"
        return self.pick("0", "1", "2", "0.5", self.fluent(terms), f"(toll {self.pick(*terms)})")

    def fluent(self, terms):
        return self.pick("(level)", f"(f {self.pick(*terms)})")

    def condition(self, terms, depth=2, derived=None, recursive=None):
        """It may negate the `derived` predicates, but not the `recursive` ones."""
        derived = self.derived if derived is None else derived
        if depth and self.uses("adl", 0.4):
            word = self.pick("and", "or", "or", "not", "imply", "exists", "forall")
            name = self.pick("?z", "?u", "?x")  # the last may hide a parameter
            inner = [*terms, name, name] if word in ("exists", "forall") else terms
            one, other = (self.condition(inner, depth - 1, derived, recursive) for _ in "12")
            negated = self.condition(terms, depth - 1, derived)
            forms = {"and": f"{one} {other}", "or": f"{one} {other}", "not": negated}
            forms["imply"] = f"{negated} {one}"
            return f"({word} {forms.get(word) or f'({self.variable(name)}) {one}'})"
        if self.uses("numbers", 0.2) or self.uses("gaps", 0.2):
            sign = self.pick("<", "<=", "=", ">=", ">")
            test = f"({sign} {self.fluent(terms)} {self.expression(terms)})"
            return self.pick(test, test, f"(not {test})")
        if recursive and self.rng.random() < 0.3:
            return self.atom(terms, recursive)
        return self.literal(terms, CHANGING | STATIC | derived | self.pick({}, {"=": 2}))

    def effect(self, terms, depth=2):
        if depth and self.uses("adl", 0.3):
            name = self.pick("?z", "?x")
            if self.rng.random() < 0.4:
                body = self.effect([*terms, name, name], depth - 1)
                return f"(forall ({self.variable(name)}) {body})"
            body = self.several(1, 2, self.effect, terms, 0)
            return f"(when {self.condition(terms, 1)} (and {body}))"
        if self.uses("unbounded", 0.2):
            how = self.pick("assign", "increase", "increase", "decrease", "scale-up", "scale-down")
            fluent = self.fluent(terms)
            if how == "increase" and self.uses("costs", 0.4):
                fluent = "(total-cost)"
            amount = (
                self.pick("2", "0", "(toll a)") if "scale" in how else self.expression(terms, 0)
            )
            return f"({how} {fluent} {amount})"
        if self.uses("numbers", 0.2):
            fluent = self.fluent(terms)
            counted = f"(when (< {fluent} 2) (increase {fluent} 1))"
            assigned = f"(assign {fluent} {self.pick('0', self.fluent(terms))})"
            return self.pick(counted, assigned) if depth else assigned
        return self.literal(terms, CHANGING)

    def preference(self, terms, make):
        """A preference for what `make` writes. Some share a name, and some have none."""
        self.preferences.append(name := self.pick("", "w0", "w1", "w2", "w3"))
        if self.rng.random() < 0.6:
            return f"(preference {name} {make(terms)})"
        return f"(forall ({self.variable('?w')}) (preference {name} {make([*terms, '?w', '?w'])}))"

    def constraint(self, terms, depth=1):
        if depth and self.rng.random() < 0.3:
            body = self.several(1, 2, self.constraint, [*terms, "?c", "?c"], 0)
            return f"(forall ({self.variable('?c')}) (and {body}))"
        time, p, q = self.pick(0, 1, 1.5, 2, 4), self.condition(terms, 1), self.condition(terms, 1)
        later = time + self.pick(0.5, 1, 2)
        return f"({self.pick(*MODALITIES).format(p=p, q=q, t=time, later=later)})"

    def action(self, name):
        terms, local, precondition = ["?x", "?y", "a"], "", ""
        if self.uses("vars", 0.3):
            terms += ["?v", "?v"]
            local = f":vars ({self.variable('?v')})"
            precondition = self.pick("(p ?v)", "(not (q ?v))", "(link ?x ?v)", "(link ?v ?y)")
        precondition += self.several(0 if local else 1, 2, self.condition, terms)
        if not local and self.uses("preferences", 0.3):
            precondition += self.preference(terms, self.condition)
        effect = self.several(1, 3, self.effect, terms)
        if "costs" in self.features:
            toll = f"(toll {'?v' if local else '?y'})"
            if not local or self.rng.random() < 0.5:
                effect += f" (increase (total-cost) {self.pick(0, 1, 2, 0.5, toll, toll)})"
        return (
            f"(:action {name} :parameters ({self.variable('?x')} ?y - thing) {local}\n"
            f"  :precondition (and {precondition})\n  :effect (and {effect}))\n"
        )

    def rules(self):
        """`e` may negate `d`, and comes first so that their order in the file is of no help."""
        terms, lower = ["?x", "?x", "a"], {"d": 1}
        return (
            f"(:derived (e ?x - thing) {self.condition(terms, 2, lower, {'e': 1})})\n"
            "(:derived (d ?x - thing) (exists (?z - thing) (and (link ?x ?z) (d ?z))))\n"
            f"(:derived (d {self.variable('?x')}) {self.condition(terms, 2, {}, lower)})\n"
        )

    def domain(self):
        arities = CHANGING | STATIC | self.derived
        typed = ["", " ?x - thing", " ?x ?y - thing"]
        functions = "(:functions (total-cost) (toll ?x - thing) (f ?x - thing) (level))"
        return (
            "(define (domain random)"
            " (:requirements :strips :typing :negative-preconditions :equality)\n"
            "(:types small big - thing tiny - small) (:constants a - tiny)\n"
            f"(:predicates {' '.join(f'({name}{typed[n]})' for name, n in arities.items())})\n"
            f"{functions if self.features & {'costs', 'numbers', 'unbounded'} else ''}\n"
            f"{f'(:constraints {self.constraint(OBJECTS[:1])})' * self.uses('constraints', 0.15)}\n"
            f"{self.rules() if self.derived else ''}{''.join(map(self.action, ACTIONS))})"
        )

    def start(self):
        facts = [
            "(link a b)",
            "(link b c)",
            self.several(4, 4, self.atom, OBJECTS, CHANGING | STATIC),
        ]
        if self.features & {"costs", "numbers", "unbounded"}:
            facts += ["(= (toll a) 3) (= (toll b) 1) (= (f a) 0) (= (f b) 1.5)"]
            facts += [self.pick("", "(= (level) 0)", "(= (level) 1)")]
        return f"(:objects b - small c - big) (:init {' '.join(facts)})"

    def ending(self, goal):
        """The problem's goal, constraints and metric."""
        goal += self.several(0, 1, self.condition, OBJECTS)
        metric = self.pick("", "(total-cost)") if "costs" in self.features else ""
        constraints = self.constraint(OBJECTS) if self.uses("constraints", 0.5) else ""
        if "preferences" in self.features:
            goal += self.several(0, 2, self.preference, OBJECTS, self.condition)
            constraints += self.several(1, 4, self.preference, OBJECTS, self.constraint)
            # Weights that are far apart, so that no two mistakes cancel.
            names = sorted({*self.preferences} - {""})
            counts = [f"(* {100 ** (n + 1)} (is-violated {name}))" for n, name in enumerate(names)]
            metric = f"(+ {metric or 0} {self.pick('0', '(total-time)')} {' '.join(counts)})"
        constraints = constraints and f"(:constraints (and {constraints}))"
        metric = metric and f"(:metric minimize {metric})"
        return f"(:goal (and {goal}))\n{constraints}\n{metric}"


def random_texts(rng, features):
    """A domain and a problem."""
    writer = _Writer(rng, features)
    domain, start = writer.domain(), writer.start()
    problem = f"(define (problem some) (:domain random) {start}\n{{}})".format
    # Goals drawn blindly are nearly all trivial or hopeless, so take these from a distant state.
    plain = Interpreter(parse(domain, problem("(:goal (and))")))
    first = plain.start.facts
    last = max(
        (state.facts for _, state in walk(rng, plain, 5)),
        key=lambda s: len(s ^ first),
        default=first,
    )
    goal = [f"({' '.join(fact)})" for fact in sorted(last - first)]
    goal += [f"(not ({' '.join(fact)}))" for fact in sorted(first - last)]
    return domain, problem(writer.ending(" ".join(goal)))


def random_task(rng, features):
    return parse(*random_texts(rng, features))


def named_by_rules(task, rng, chance=0.5):
    """The same task, in which derived predicates stand for some parts of its conditions."""
    rules = []

    def rewrite(node, is_condition=True):
        match node:
            case f.When(condition, body):
                return f.When(rewrite(condition), rewrite(body, False))
            case f.Update() | f.Continuous():
                return node
        if not isinstance(node, f.Compare):
            node = trees.rebuild(node, lambda child: rewrite(child, is_condition))
        wrappers = any(isinstance(n, f.Preference | f.Modal | f.Timed) for n in trees.walk(node))
        if not is_condition or wrappers or node == f.TRUE or rng.random() > chance:
            return node
        free = tuple(sorted(trees.free_variables(node)))
        rules.append(Rule(f"named{len(rules)}", tuple(map(f.Typed, free)), node))
        return f.Atom(rules[-1].predicate, free)

    def schemas(kind):
        return tuple(
            replace(one, precondition=rewrite(one.precondition), effect=rewrite(one.effect, False))
            for one in getattr(domain, kind)
        )

    domain, problem = task.domain, task.problem
    problem = replace(problem, goal=rewrite(problem.goal), constraints=rewrite(problem.constraints))
    parts = {kind: schemas(kind) for kind in ("actions", "processes", "events")}
    parts["constraints"] = rewrite(domain.constraints)
    predicates = (*domain.predicates, *(Signature(*rule[:2]) for rule in rules))
    domain = replace(domain, **parts, predicates=predicates, rules=(*domain.rules, *rules))
    return replace(task, domain=domain, problem=problem)


def walk(rng, plain, length, state=None):
    """Up to `length` random steps of the interpreter `plain`, each with the state after it."""
    state = state or plain.start
    for _ in range(length):
        if not (successors := plain.successors(state)):
            return
        changing = [item for item in successors.items() if item[1].facts != state.facts]
        step, state = rng.choice(changing or [*successors.items()])
        yield step, state


def random_step(rng):
    return Step(rng.choice(ACTIONS), tuple(rng.choices(OBJECTS, k=2)))


def random_plans(rng, plain):
    """Plans that reach the goal, where some are near; walks; and each of those with a slip."""
    near = islice(plain.breadth_first(), 12)
    ends = [(state, plan) for state, plan, _ in near if plain.is_goal(state)][:2]
    plans = [()]
    for state, plan in ends or [(plain.start, ())]:
        onward = [step for step, _ in walk(rng, plain, 4, state)]
        plans += [(*plan, *onward[:length]) for length in range(len(onward) + 1)]
    slips = []
    for plan in plans[::2]:
        place = rng.randint(0, len(plan))
        slips.append((*plan[:place], random_step(rng), *plan[place + rng.randint(0, 1) :]))
    return [*dict.fromkeys(plans + slips)]


def task_texts(features=RICH | {"unbounded"}):
    """`random_texts` as a strategy for Hypothesis."""
    return st.integers().map(lambda seed: random_texts(Random(seed), features))


def plans():
    """The text of a plan for any of the tasks, as a strategy for Hypothesis."""
    step = st.integers().map(lambda seed: str(random_step(Random(seed))))
    return st.lists(step, max_size=4).map("\n".join)
