# The schedules, for `prefect deploy --all` and `mingci serve` alike. See docs/operations.md.
# Settings that are not given here come from mingci.toml. Keep this file ASCII.
name: mingci

definitions:
  pool: &pool
    name: mingci
    job_variables:
      env:
        DO_NOT_TRACK: "1"
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
        PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"

deployments:
  - name: nightly
    description: Judge what is new in the corpus, with the last model.
    entrypoint: mingci.flows.run.run
    parameters: {settings: {reuse_model: true}}
    schedules: [{cron: "0 2 * * 1-6", timezone: UTC}]
    work_pool: *pool

  - name: weekly
    description: Train the model again, and judge every phrase.
    entrypoint: mingci.flows.run.run
    parameters: {settings: {reuse_model: false}}
    schedules: [{cron: "0 2 * * 0", timezone: UTC}]
    work_pool: *pool

  - name: weekly-concepts
    description: Group nouns into concepts by their measure words.
    entrypoint: mingci.flows.concepts.concepts
    parameters: {settings: {}}
    schedules: [{cron: "0 3 * * 0", timezone: UTC}]
    work_pool: *pool

  - name: weekly-evaluation
    description: Cross-validate the classifiers.
    entrypoint: mingci.flows.evaluate.evaluate
    parameters: {settings: {}}
    schedules: [{cron: "0 4 * * 0", timezone: UTC}]
    work_pool: *pool
