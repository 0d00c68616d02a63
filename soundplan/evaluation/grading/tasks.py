from soundplan.domains.tasks import task_named

__all__ = ["task_named"]
