; A first try, with a slip: a door opens although another is open.
(define (domain airlock)
  (:requirements :adl)
  (:types room door)
  (:predicates (occupied ?room - room) (borders ?door - door ?room - room) (is-open ?door - door))
  (:action open
    :parameters (?door - door)
    :precondition (and (exists (?here - room) (and (occupied ?here) (borders ?door ?here)))
                       (not (is-open ?door)))
    :effect (is-open ?door))
  (:action close
    :parameters (?door - door)
    :precondition (and (exists (?here - room) (and (occupied ?here) (borders ?door ?here)))
                       (is-open ?door))
    :effect (not (is-open ?door)))
  (:action walk
    :parameters (?door - door ?from ?to - room)
    :precondition (and (occupied ?from) (borders ?door ?from) (borders ?door ?to)
                       (not (= ?from ?to)) (is-open ?door))
    :effect (and (occupied ?to) (not (occupied ?from)))))
