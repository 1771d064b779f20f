"""The command line. Each command is a module with `arguments(parser)` and `execute(options)`, imported on demand."""

import sys

COMMANDS = {
    "scan": "check memory and report; changes nothing",
    "run": "run the Prefect flow: check, stamp, propose, ask, record",
    "review": "settle this project's findings, one decision for each cause",
    "apply": "apply pending proposals by id",
    "restore": "undo the last change, or bring back a snapshot",
    "questions": "list what no check settles, for an agent to answer",
    "answer": "check an agent's answers, and keep their proof",
    "share": "write the answers to a file that a team can commit",
    "serve": "start Prefect's server and UI, and run the deployments",
    "compact": "propose a smaller set of claim pages, or accept it",
    "demo": "run the real flow on a sample project with drifted memory",
    "rules": "explain the rules",
    "hook": "warn Claude Code of false memory, and of what its edits make false",
    "mcp": "serve the checks, questions and notes to an agent over MCP",
    "remember": "write a page that can later be retired",
    "recall": "find pages, checked as they are read",
    "load": "print a four-tier agent's core and working memory",
    "save": "write a four-tier agent's new state and log the event",
    "completion": "print the completion script for bash, zsh or fish",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv == ["hook"]:
        # The hook runs on every file that the agent opens, so it does not wait for argparse.
        from memory_hygiene.agent.hook import answer

        return answer()
    from memory_hygiene.cli.dispatch import dispatch

    return dispatch(argv, COMMANDS)
