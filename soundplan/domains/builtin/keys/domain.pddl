; A robot opens locked rooms. It holds one key at a time, and is rid of it only by leaving it
; in its lock, so taking a key too early can make the task impossible.
(define (domain keys)
  (:requirements :strips :typing)
  (:types room key)
  (:predicates (at-robot ?room - room)
               (door ?from ?to - room)
               (open ?room - room)
               (fits ?key - key ?room - room)
               (lies ?key - key ?room - room)
               (holding ?key - key)
               (handempty))

  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (at-robot ?from) (door ?from ?to) (open ?to))
    :effect (and (at-robot ?to) (not (at-robot ?from))))

  (:action take
    :parameters (?key - key ?room - room)
    :precondition (and (at-robot ?room) (lies ?key ?room) (handempty))
    :effect (and (holding ?key) (not (lies ?key ?room)) (not (handempty))))

  (:action unlock
    :parameters (?room ?from - room ?key - key)
    :precondition (and (at-robot ?from) (door ?from ?room) (holding ?key) (fits ?key ?room))
    :effect (and (open ?room) (handempty) (not (holding ?key)))))
