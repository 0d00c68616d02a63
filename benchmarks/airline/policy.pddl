; The rules for changing and cancelling in tau-bench's airline policy, as far as data can show them.
(define (domain airline)
  (:requirements :adl :fluents)
  (:types reservation leg airport class tier method)
  (:constants basic_economy economy business - class)
  (:predicates
    (has-leg ?r - reservation ?l - leg) (flown ?l - leg) (called-off ?l - leg)
    (insured ?r - reservation) (round-trip ?r - reservation)
    (card-on-file ?r - reservation ?m - method)
    ; About the flights that a call asks for:
    (asked ?l - leg) (asked-stop ?a - airport))
  (:functions
    (class-of ?r - reservation) - class
    (tier-of ?r - reservation) - tier
    (origin ?r - reservation) (destination ?r - reservation) (asked-start) (asked-end) - airport
    (hours-old ?r - reservation) (travellers ?r - reservation) (bags ?r - reservation)
    (free-bags ?t - tier ?c - class) (asked-travellers) (total-baggages) (nonfree-baggages) - number)

  (:action cancel-reservation
    :parameters (?reservation-id - reservation)
    :precondition (and
      ; A trip that is partly flown cannot be cancelled.
      (forall (?l - leg) (imply (has-leg ?reservation-id ?l) (not (flown ?l))))
      ; Cancelling needs a booking under a day old, a cancelled flight, business class or insurance.
      (or (<= (hours-old ?reservation-id) 24)
          (exists (?l - leg) (and (has-leg ?reservation-id ?l) (called-off ?l)))
          (= (class-of ?reservation-id) business)
          (insured ?reservation-id))))

  (:action update-reservation-flights
    :parameters (?reservation-id - reservation ?cabin - class ?payment-id - method)
    :precondition (and
      ; The flights of a basic economy booking cannot be changed.
      (imply (= (class-of ?reservation-id) basic_economy)
        (forall (?l - leg) (and (imply (asked ?l) (has-leg ?reservation-id ?l))
                                (imply (has-leg ?reservation-id ?l) (asked ?l)))))
      ; A change must keep the origin, the destination and the kind of trip.
      (and (= (asked-start) (origin ?reservation-id))
           (imply (round-trip ?reservation-id)
             (and (asked-stop (destination ?reservation-id))
                  (= (asked-end) (origin ?reservation-id))))
           (imply (not (round-trip ?reservation-id))
             (= (asked-end) (destination ?reservation-id))))
      ; A change is paid by a gift card or a credit card of the customer's.
      (card-on-file ?reservation-id ?payment-id)))

  (:action update-reservation-baggages
    :parameters (?reservation-id - reservation ?payment-id - method)
    :precondition (and
      ; Checked bags cannot be removed.
      (>= (total-baggages) (bags ?reservation-id))
      ; Each bag past the allowance is paid for.
      (<= (- (total-baggages) (nonfree-baggages))
          (* (travellers ?reservation-id)
             (free-bags (tier-of ?reservation-id) (class-of ?reservation-id))))))

  (:action update-reservation-passengers
    :parameters (?reservation-id - reservation)
    :precondition
      ; The number of passengers cannot change.
      (= (asked-travellers) (travellers ?reservation-id))))
