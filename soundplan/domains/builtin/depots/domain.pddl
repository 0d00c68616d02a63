; A truck carries crates between depots, where a hoist stacks them on pallets.
(define (domain depots)
  (:requirements :strips :typing)
  (:types depot hoist surface - object
          pallet crate - surface)
  (:predicates (truck-at ?depot - depot)
               (serves ?hoist - hoist ?depot - depot)
               (stands ?surface - surface ?depot - depot)
               (on ?crate - crate ?surface - surface)
               (clear ?surface - surface)
               (loaded ?crate - crate)
               (lifting ?hoist - hoist ?crate - crate)
               (idle ?hoist - hoist))

  (:action drive
    :parameters (?from ?to - depot)
    :precondition (truck-at ?from)
    :effect (and (truck-at ?to) (not (truck-at ?from))))

  (:action lift
    :parameters (?crate - crate ?surface - surface ?hoist - hoist ?depot - depot)
    :precondition (and (serves ?hoist ?depot) (idle ?hoist)
                       (stands ?crate ?depot) (on ?crate ?surface) (clear ?crate))
    :effect (and (lifting ?hoist ?crate) (clear ?surface)
                 (not (idle ?hoist)) (not (stands ?crate ?depot))
                 (not (on ?crate ?surface)) (not (clear ?crate))))

  (:action lower
    :parameters (?crate - crate ?surface - surface ?hoist - hoist ?depot - depot)
    :precondition (and (serves ?hoist ?depot) (lifting ?hoist ?crate)
                       (stands ?surface ?depot) (clear ?surface))
    :effect (and (idle ?hoist) (stands ?crate ?depot) (on ?crate ?surface) (clear ?crate)
                 (not (lifting ?hoist ?crate)) (not (clear ?surface))))

  (:action load
    :parameters (?crate - crate ?hoist - hoist ?depot - depot)
    :precondition (and (serves ?hoist ?depot) (truck-at ?depot) (lifting ?hoist ?crate))
    :effect (and (loaded ?crate) (idle ?hoist) (not (lifting ?hoist ?crate))))

  (:action unload
    :parameters (?crate - crate ?hoist - hoist ?depot - depot)
    :precondition (and (serves ?hoist ?depot) (truck-at ?depot) (loaded ?crate) (idle ?hoist))
    :effect (and (lifting ?hoist ?crate) (not (loaded ?crate)) (not (idle ?hoist)))))
