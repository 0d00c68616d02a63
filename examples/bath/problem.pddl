(define (problem evening)
  (:domain bath)
  (:init (= (level) 0))
  (:goal (and (>= (level) 30) (not (running)) (not (flooded)))))
