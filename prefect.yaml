# The deployments, for `memory-hygiene serve` and for `prefect deploy --all` alike. See docs/prefect.md.
name: memory-hygiene

# Nothing is pulled: workers run the installed package.
pull: []

definitions:
  work_pool: &work_pool
    name: memory-hygiene
    job_variables:
      env:
        DO_NOT_TRACK: "1"
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"

deployments:
  - name: scheduled
    description: Fires daily and runs weekly, so a machine that was asleep catches up. A run that is not due is Skipped.
    entrypoint: memory_hygiene.flows.hygiene.hygiene
    parameters:
      if_due: true
    schedules:
      - cron: "0 9 * * *"
        timezone: UTC
    # Missed firings queue up behind the first, whose log then skips them.
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    work_pool: *work_pool

  - name: manual
    description: Checks memory now. If there is something to approve, the run suspends; press Resume to answer.
    entrypoint: memory_hygiene.flows.hygiene.hygiene
    work_pool: *work_pool

  - name: apply
    description: Applies pending proposals by id. The review page starts it when no run is waiting.
    entrypoint: memory_hygiene.flows.hygiene.apply_plan
    work_pool: *work_pool

  - name: restore
    description: Undoes the last change, or brings back a snapshot.
    entrypoint: memory_hygiene.flows.restore.restore
    work_pool: *work_pool

  - name: compact
    description: Proposes a smaller set of claim pages. Run it again with `accept` to swap the proposal in.
    entrypoint: memory_hygiene.flows.compact.compact
    work_pool: *work_pool
