; A ferry carries one car at a time between ports. A route may run one way only.
(define (domain ferry)
  (:requirements :strips :typing)
  (:types port car)
  (:predicates (route ?from ?to - port)
               (moored ?port - port)
               (parked ?car - car ?port - port)
               (aboard ?car - car)
               (deck-free))

  (:action sail
    :parameters (?from ?to - port)
    :precondition (and (moored ?from) (route ?from ?to))
    :effect (and (moored ?to) (not (moored ?from))))

  (:action board
    :parameters (?car - car ?port - port)
    :precondition (and (moored ?port) (parked ?car ?port) (deck-free))
    :effect (and (aboard ?car) (not (parked ?car ?port)) (not (deck-free))))

  (:action land
    :parameters (?car - car ?port - port)
    :precondition (and (moored ?port) (aboard ?car))
    :effect (and (parked ?car ?port) (deck-free) (not (aboard ?car)))))
