# A study as a DVC pipeline. This folder is a DVC project of its own, so the main job does not run it.

stages:
  plan:
    desc: Check the search space, and write down all that decides the study
    cmd: plyground sweep --project ${project} --set sweep.study=${study} --plan plan.json
    always_changed: true  # the parameters, the model and the code lie outside this project
    outs:
      - plan.json

  sweep:
    desc: The trials, the confirmation and the report. Optuna's storage lets a stopped study resume.
    cmd: plyground sweep --project ${project} --set sweep.study=${study} --out report
    deps:
      - plan.json
    outs:
      - report/report.md
      - report/plots
      - report/best.yaml
    metrics:
      - report/result.json
