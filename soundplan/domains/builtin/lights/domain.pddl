; A caretaker walks between rooms. A switch turns each of its lamps on if it was off, and off if
; it was on.
(define (domain lights)
  (:requirements :adl)
  (:types room switch lamp)
  (:predicates (door ?from ?to - room)
               (caretaker ?room - room)
               (mounted ?switch - switch ?room - room)
               (wired ?switch - switch ?lamp - lamp)
               (lit ?lamp - lamp))

  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (caretaker ?from) (door ?from ?to))
    :effect (and (caretaker ?to) (not (caretaker ?from))))

  (:action flip
    :parameters (?switch - switch ?room - room)
    :precondition (and (caretaker ?room) (mounted ?switch ?room))
    :effect (forall (?lamp - lamp)
              (and (when (and (wired ?switch ?lamp) (lit ?lamp)) (not (lit ?lamp)))
                   (when (and (wired ?switch ?lamp) (not (lit ?lamp))) (lit ?lamp))))))
