(define (problem typo) (:domain lamps) (:objects a) (:init) (:goal (litt a)))
