; A first try, with a slip: a door opens although another is open.
(define (domain airlock)
  (:requirements :adl)
  (:types room door)
  (:predicates (at ?room - room) (joins ?door - door ?from ?to - room) (is-open ?door - door))
  (:action open
    :parameters (?door - door)
    :precondition (and (exists (?here ?there - room) (and (at ?here) (joins ?door ?here ?there)))
                       (not (is-open ?door)))
    :effect (is-open ?door))
  (:action close
    :parameters (?door - door)
    :precondition (and (exists (?here ?there - room) (and (at ?here) (joins ?door ?here ?there)))
                       (is-open ?door))
    :effect (not (is-open ?door)))
  (:action walk
    :parameters (?door - door ?from ?to - room)
    :precondition (and (at ?from) (joins ?door ?from ?to) (is-open ?door))
    :effect (and (at ?to) (not (at ?from)))))
