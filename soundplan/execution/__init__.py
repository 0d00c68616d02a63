"""Plans as graphs: scheduling them, running them, and replanning when the world differs."""

from soundplan.execution.clocks import SimulatedClock
from soundplan.execution.drawing import graphviz, timeline
from soundplan.execution.environment import Environment
from soundplan.execution.estimates import best_check_interval, estimate
from soundplan.execution.executor import execute
from soundplan.execution.graph import Graph
from soundplan.execution.policies import Policy
from soundplan.execution.records import Interrupted
from soundplan.execution.replanning import pursue
from soundplan.execution.replay import explore
from soundplan.execution.scheduling import Schedule, schedule
from soundplan.execution.tools.answering import answer_with_tools
from soundplan.execution.tools.plans import check_tool_plan, run_tool_plan, tool_graph
from soundplan.execution.tools.tool import Tool

__all__ = [
    "Environment",
    "Graph",
    "Interrupted",
    "Policy",
    "Schedule",
    "SimulatedClock",
    "Tool",
    "answer_with_tools",
    "best_check_interval",
    "check_tool_plan",
    "estimate",
    "execute",
    "explore",
    "graphviz",
    "pursue",
    "run_tool_plan",
    "schedule",
    "timeline",
    "tool_graph",
]
