(define (problem spacewalk)
  (:domain airlock)
  (:objects cabin chamber outside - room
            inner outer - door)
  (:init (at cabin)
         (joins inner cabin chamber) (joins inner chamber cabin)
         (joins outer chamber outside) (joins outer outside chamber))
  (:goal (at outside)))
