; A van with room for one box drives along one-way roads.
(define (domain van)
  (:requirements :strips :typing)
  (:types place box)
  (:predicates (leads-to ?from ?to - place) (van-at ?place - place)
               (at ?box - box ?place - place) (loaded ?box - box) (van-is-empty))

  (:action drive
    :parameters (?from ?to - place)
    :precondition (and (van-at ?from) (leads-to ?from ?to))
    :effect (and (not (van-at ?from)) (van-at ?to)))

  (:action load
    :parameters (?box - box ?place - place)
    :precondition (and (van-at ?place) (at ?box ?place) (van-is-empty))
    :effect (and (not (at ?box ?place)) (not (van-is-empty)) (loaded ?box)))

  (:action unload
    :parameters (?box - box ?place - place)
    :precondition (and (van-at ?place) (loaded ?box))
    :effect (and (not (loaded ?box)) (at ?box ?place) (van-is-empty))))
