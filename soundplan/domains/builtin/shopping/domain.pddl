; A shopper drives along one-way toll roads, and buys goods whose prices differ from town to town.
(define (domain shopping)
  (:requirements :strips :typing :action-costs)
  (:types town item)
  (:predicates (road ?from ?to - town)
               (sells ?town - town ?item - item)
               (shopper ?town - town)
               (bought ?item - item))
  (:functions (toll ?from ?to - town) (price ?item - item ?town - town) (total-cost))

  (:action drive
    :parameters (?from ?to - town)
    :precondition (and (shopper ?from) (road ?from ?to))
    :effect (and (shopper ?to) (not (shopper ?from)) (increase (total-cost) (toll ?from ?to))))

  (:action buy
    :parameters (?item - item ?town - town)
    :precondition (and (shopper ?town) (sells ?town ?item))
    :effect (and (bought ?item) (increase (total-cost) (price ?item ?town)))))
