"""The stages that can follow or replace plain retrieval. Each is a module, imported when it is used.

A stage that learns has `train(job: TrainingJob) -> Trained`. `adapted` gives retrieval its encoder,
with `encoder(context, model)`. The others have `rerank(context, model, ranking)`, which works in place.
"""
