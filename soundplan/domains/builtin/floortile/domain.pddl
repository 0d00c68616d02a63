; A robot paints the tile above or below its own, and can never step on a painted tile.
(define (domain floortile)
  (:requirements :strips :typing)
  (:types tile colour)
  (:predicates (column ?one ?other - tile)
               (row ?one ?other - tile)
               (robot ?tile - tile)
               (bare ?tile - tile)
               (painted ?tile - tile ?colour - colour)
               (brush ?colour - colour))

  (:action roll
    :parameters (?from ?to - tile)
    :precondition (and (robot ?from) (column ?from ?to) (bare ?to))
    :effect (and (robot ?to) (not (robot ?from))))

  (:action slide
    :parameters (?from ?to - tile)
    :precondition (and (robot ?from) (row ?from ?to) (bare ?to))
    :effect (and (robot ?to) (not (robot ?from))))

  (:action paint
    :parameters (?tile - tile ?colour - colour ?from - tile)
    :precondition (and (robot ?from) (column ?from ?tile) (bare ?tile) (brush ?colour))
    :effect (and (painted ?tile ?colour) (not (bare ?tile))))

  (:action change
    :parameters (?old ?new - colour)
    :precondition (brush ?old)
    :effect (and (brush ?new) (not (brush ?old)))))
