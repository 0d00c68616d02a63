"""Relaxed reachability: with nothing deleted, whatever can ever hold comes to hold.

Two kinds of atom are added to the domain: that a step can be taken, and that a fluent has a value.
The compiler's joins find both. After the first round a rule is tried only with the objects of a
fact that is new.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from soundplan.pddl.formulas import (
    And,
    Atom,
    Compare,
    Fact,
    Fluent,
    Formula,
    Node,
    Not,
    Typed,
    Update,
)
from soundplan.pddl.task import Action, Domain, Signature, Task, memoised
from soundplan.pddl.trees import EffectBranch, branches, required, walk
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.compiler.conditions import compile_search
from soundplan.semantics.compiler.scope import Frame, Scope, Test
from soundplan.semantics.constancy import is_constant
from soundplan.semantics.world import Index, Lookup, StaticIndexes, World

TAKEN, VALUED = "(", "="  # before the name of an action or function; no predicate starts so


Charge = Callable[[int, int], None]
"""Is told of the bindings tried and the bytes kept, and raises to stop the grounding."""


_MOST_SEEDED = 12  # variables; past this, planning a join for each atom costs more than it saves


def necessary(domain: Domain, condition: Formula, *, numbers: bool = True) -> list[Formula]:
    """What must hold in the relaxed domain wherever `condition` holds in the real one."""
    found: list[Formula] = []
    for part, positive in required(condition):
        if isinstance(part, Compare) and numbers:
            found += valued(part)
        if isinstance(part, Atom) and positive and part.predicate not in domain.derived:
            found.append(part)
        elif is_constant(domain, part) and (numbers or not _compares(part)):
            found.append(part if positive else Not(part))
    return found


def valued(node: Node) -> list[Formula]:
    """That each fluent which a comparison or an update reads has a value."""
    read = node.value if isinstance(node, Update) and node.operator == "assign" else node
    return [has_value(part) for part in walk(read) if isinstance(part, Fluent)]


def has_value(fluent: Fluent) -> Atom:
    return Atom(VALUED + fluent.function, fluent.terms)


def taken(action: Action) -> Atom:
    variables = tuple(name for name, _ in action.parameters + action.locals)
    return Atom(f"{TAKEN}{action.name} {len(action.parameters)}", variables)


def needs(domain: Domain, branch: EffectBranch) -> list[Formula]:
    """What must hold in the relaxed domain for `branch` to happen."""
    read = [atom for leaf in branch.leaves if isinstance(leaf, Update) for atom in valued(leaf)]
    return [*dict.fromkeys(necessary(domain, branch.condition) + read)]


def gives(branch: EffectBranch) -> list[Atom]:
    """What `branch` makes true in the relaxed domain."""
    updates = [leaf for leaf in branch.leaves if isinstance(leaf, Update)]
    assigned = [has_value(update.fluent) for update in updates if update.operator == "assign"]
    return [leaf for leaf in branch.leaves if isinstance(leaf, Atom)] + assigned


@memoised
def relaxed_domain(domain: Domain) -> Domain:
    """With no actions every predicate counts as static, so every atom narrows a join."""
    names = [name for name, _ in domain.predicates]
    names += [taken(action).predicate for action in domain.actions]
    names += [VALUED + name for name, _ in domain.functions]
    return Domain(domain.name, predicates=tuple(map(Signature, names)))


def _compares(formula: Formula) -> bool:
    return any(isinstance(part, Compare) for part in walk(formula))


class RelaxedWorld(World):
    """A world that only gains facts, and keeps an index of all of them."""

    __slots__ = ("by_predicate", "charge", "fresh")

    def __init__(self, task: Task, charge: Charge) -> None:
        self.by_predicate: defaultdict[str, list[Fact]] = defaultdict(list)
        initial = compile_task(task).initial
        super().__init__(initial, _GrowingIndexes(task, self.by_predicate))
        self.charge = charge
        self.fresh: dict[Fact, None] = {}  # found in this round
        valued = [(VALUED + fluent[0], *fluent[1:]) for fluent in sorted(self.values)]
        self.add([*dict.fromkeys(task.problem.facts), *valued])

    def add(self, facts: Iterable[Fact]) -> dict[str, list[Fact]]:
        """Make new facts hold, and give them by predicate."""
        new = defaultdict(list)
        for fact in facts:
            new[fact[0]].append(fact)
        for predicate, some in new.items():
            self.facts.update(some)
            self.by_predicate[predicate] += some
        for lookup, index in self.static.items():
            if lookup.predicate in new:
                for key, found in self.static.index(lookup, new[lookup.predicate]).items():
                    index.setdefault(key, {}).update(found)
        return new

    def spend(self, work: int) -> None:
        self.charge(work, 0)


class _GrowingIndexes(StaticIndexes):
    def __init__(self, task: Task, facts: dict[str, list[Fact]]) -> None:
        super().__init__(task)
        self._facts = facts

    def __missing__(self, lookup: Lookup) -> Index:
        if not lookup.predicate:
            return super().__missing__(lookup)
        return self.setdefault(lookup, self.index(lookup, self._facts.get(lookup.predicate, ())))


def explore(task: Task, charge: Charge) -> RelaxedWorld:
    """The world in which all that can ever hold does."""
    world = RelaxedWorld(task, charge)
    rules, triggers = _program(task.domain)
    agenda: dict[tuple[_RelaxedRule, tuple[str, ...]], dict[tuple[str, ...], None]]
    agenda = {(rule, ()): {(): None} for rule in rules}
    while agenda:
        for (rule, known), seeds in agenda.items():
            rule.fire(world, known, seeds)
        agenda = defaultdict(dict)
        new, world.fresh = world.add(world.fresh), {}
        for predicate, facts in new.items():
            for rule, known, places in triggers.get(predicate, ()):
                for fact in facts:
                    agenda[rule, known][tuple([fact[place] for place in places])] = None
    return world


class _RelaxedRule:
    """Its heads hold for each binding of its variables that satisfies its body."""

    def __init__(
        self, domain: Domain, variables: Sequence[Typed], body: list[Formula], heads: list[Atom]
    ) -> None:
        self.types, self.body = dict(variables), body
        self._domain, self._heads = relaxed_domain(domain), heads
        self._searches: dict[tuple[str, ...], tuple[Scope, Test]] = {}

    def fire(
        self, world: RelaxedWorld, known: tuple[str, ...], seeds: Iterable[tuple[str, ...]]
    ) -> None:
        """Find the heads, with each of `seeds` for the `known` variables."""
        if known not in self._searches:
            scope = Scope(self._domain).bind(map(Typed, known))[0]
            rest = [Typed(*item) for item in self.types.items() if item[0] not in known]
            search = compile_search(rest, And(tuple(self.body)), scope, self._conclusion)
            self._searches[known] = scope, search
        scope, search = self._searches[known]
        members = [world.static[Lookup(self.types[name])][()] for name in known]
        for seed in seeds:
            if all(map(dict.__contains__, members, seed)):
                search(world, scope.frame(seed))

    def _conclusion(self, scope: Scope, slots: range) -> Test:
        heads = [scope.fact(head.fact) for head in self._heads]

        def conclude(world: World, frame: Frame) -> None:
            assert isinstance(world, RelaxedWorld)
            for head in heads:
                if (fact := head(frame)) not in world.facts and fact not in world.fresh:
                    world.fresh[fact] = None
                    # A step is charged for now, so that too many are seen before any is made.
                    world.charge(1, 1000 if fact[0][0] == TAKEN else 300)

        return conclude


_Triggers = dict[str, list[tuple[_RelaxedRule, tuple[str, ...], list[int]]]]
"""By predicate: a rule, the variables that a new fact binds, and their places in that fact."""


@memoised
def _program(domain: Domain) -> tuple[list[_RelaxedRule], _Triggers]:
    rules = []
    for action in domain.actions:
        variables, step = action.parameters + action.locals, taken(action)
        always, *others = branches(action.effect)
        if action.locals:
            # A binding whose effect has no value still makes the step ambiguous, so it is kept.
            always, others = always._replace(leaves=()), [always, *others]
        body = needs(domain, always._replace(condition=And((action.precondition,))))
        rules.append(_RelaxedRule(domain, variables, body, [step, *gives(always)]))
        for branch in others:
            if heads := gives(branch):
                body = [step, *needs(domain, branch)]
                rules.append(_RelaxedRule(domain, variables + branch.variables, body, heads))
    triggers: _Triggers = {}
    for rule in rules:
        for atom in rule.body:
            if isinstance(atom, Atom) and atom.predicate not in domain.static:
                seeded = rule.types if len(rule.types) <= _MOST_SEEDED else {}
                known = tuple(name for name in seeded if name in atom.terms)
                places = [atom.terms.index(name) + 1 for name in known]
                triggers.setdefault(atom.predicate, []).append((rule, known, places))
    return rules, triggers
