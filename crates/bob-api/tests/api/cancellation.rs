//! A cancelled call returns `Error::Cancelled`.

use bob_api::{
    CancellationToken, Error, PredictOptions, ReadOptions, SelectionOptions, Stage, TaskContext,
    TaskEvent, TrainOptions,
};

use crate::fixtures::get_tune;

/// Creates a context that is cancelled once `cancelled_stage` has completed some work.
fn create_cancelling_context(cancelled_stage: Stage) -> TaskContext {
    let token = CancellationToken::default();
    TaskContext::new().with_cancellation(token.clone()).with_event_handler(move |event| {
        if let TaskEvent::Progress { stage, completed: 1.., .. } = event
            && stage == cancelled_stage
        {
            token.request_cancellation();
        }
    })
}

#[test]
fn cancelled_read_reports_no_skipped_inputs() {
    let token = CancellationToken::default();
    token.request_cancellation();
    let context = TaskContext::new().with_cancellation(token);
    let inputs = [get_tune("hymns.abc"), get_tune("solos.abc")];
    let result = bob_api::read_music(&inputs, &ReadOptions::default(), &context);
    assert!(matches!(result, Err(Error::Cancelled)));
    assert!(context.take_skipped_inputs().is_empty());
}

#[test]
fn cancellation_stops_prediction_and_leaves_the_thread_pool_usable() {
    let inputs = [get_tune("hymns.abc")];
    let options = PredictOptions::default();
    let context = create_cancelling_context(Stage::Predicting);
    let result = bob_api::predict_melodies(&inputs, &options, &context);
    assert!(matches!(result, Err(Error::Cancelled)));
    assert!(bob_api::predict_melodies(&inputs, &options, &TaskContext::new()).is_ok());
}

#[test]
fn cancellation_stops_viewpoint_selection() {
    let selection = SelectionOptions { is_enabled: true, max_links: None };
    let options = TrainOptions { selection, ..Default::default() };
    let context = create_cancelling_context(Stage::SelectingViewpoints);
    let result = bob_api::train_style(&[get_tune("hymns.abc")], &options, &context);
    assert!(matches!(result, Err(Error::Cancelled)));
}
