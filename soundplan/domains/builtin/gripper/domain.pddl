; A robot carries balls between rooms, one in each of its grippers.
(define (domain gripper)
  (:requirements :strips :typing)
  (:types room ball gripper)
  (:predicates (at-robot ?room - room)
               (at ?ball - ball ?room - room)
               (free ?gripper - gripper)
               (carry ?ball - ball ?gripper - gripper))

  (:action move
    :parameters (?from ?to - room)
    :precondition (at-robot ?from)
    :effect (and (at-robot ?to) (not (at-robot ?from))))

  (:action pick
    :parameters (?ball - ball ?room - room ?gripper - gripper)
    :precondition (and (at-robot ?room) (at ?ball ?room) (free ?gripper))
    :effect (and (carry ?ball ?gripper) (not (at ?ball ?room)) (not (free ?gripper))))

  (:action drop
    :parameters (?ball - ball ?room - room ?gripper - gripper)
    :precondition (and (at-robot ?room) (carry ?ball ?gripper))
    :effect (and (at ?ball ?room) (free ?gripper) (not (carry ?ball ?gripper)))))
