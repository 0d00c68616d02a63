; PDDL+: the water rises while the tap is open, and floods the room if it reaches the rim.
(define (domain bath)
  (:requirements :fluents :negative-preconditions :time)
  (:predicates (running) (flooded))
  (:functions (level))

  (:action open-tap :precondition (not (running)) :effect (running))
  (:action close-tap :precondition (running) :effect (not (running)))

  (:process fill :precondition (running) :effect (increase (level) (* #t 4)))
  (:event overflow :precondition (and (>= (level) 40) (not (flooded))) :effect (flooded)))
