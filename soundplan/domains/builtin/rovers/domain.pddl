; A rover collects samples and hands them in at its base. Driving drains a battery, which it can
; recharge only there, so a rover that strays too far is lost.
(define (domain rovers)
  (:requirements :strips :typing :numeric-fluents)
  (:types site sample)
  (:predicates (track ?from ?to - site)
               (base ?site - site)
               (rover ?site - site)
               (lies ?sample - sample ?site - site)
               (stowed ?sample - sample)
               (delivered ?sample - sample))
  (:functions (distance ?from ?to - site) (charge) (capacity))

  (:action drive
    :parameters (?from ?to - site)
    :precondition (and (rover ?from) (track ?from ?to) (>= (charge) (distance ?from ?to)))
    :effect (and (rover ?to) (not (rover ?from)) (decrease (charge) (distance ?from ?to))))

  (:action collect
    :parameters (?sample - sample ?site - site)
    :precondition (and (rover ?site) (lies ?sample ?site))
    :effect (and (stowed ?sample) (not (lies ?sample ?site))))

  (:action deliver
    :parameters (?sample - sample ?site - site)
    :precondition (and (rover ?site) (base ?site) (stowed ?sample))
    :effect (and (delivered ?sample) (not (stowed ?sample))))

  (:action recharge
    :parameters (?site - site)
    :precondition (and (rover ?site) (base ?site) (< (charge) (capacity)))
    :effect (assign (charge) (capacity))))
