(define (problem spacewalk)
  (:domain airlock)
  (:objects cabin chamber outside - room
            inner outer - door)
  (:init (occupied cabin)
         (borders inner cabin) (borders inner chamber)
         (borders outer chamber) (borders outer outside))
  (:goal (occupied outside)))
