# A study as a DVC pipeline. This folder is a DVC project of its own, so the main one does not run it.

stages:
  plan:
    desc: Check the search space, and write down all that decides the study, which lies outside this project.
    cmd: plyground sweep --project ${project} --set sweep.study=${study} --plan plan.json
    always_changed: true
    outs:
      - plan.json

  sweep:
    desc: Run the trials and the confirmation, and write the report. A stopped study resumes.
    cmd: plyground sweep --project ${project} --set sweep.study=${study} --out report
    deps:
      - plan.json
    outs:
      - report/report.md
      - report/plots
      - report/best.yaml
    metrics:
      - report/result.json
