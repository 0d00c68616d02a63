(define (problem dark) (:domain lamps) (:objects a) (:init (broken a)) (:goal (lit a)))
