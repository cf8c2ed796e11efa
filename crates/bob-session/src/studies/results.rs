//! The results of a study. They include only listeners who have finished, because a running score
//! would reveal the correct answers.

use bob_formats::note_table::escape_cell;
use bob_storage::{Listener, Study, StudyDesign, TestKind, Trial};

use super::statistics::estimate_accuracy;
use crate::protocol::ResultRow;

const CSV_HEADER: &str =
    "listener,test,material,seed,trial,solo,bar,first,second,truth,answer,correct\n";

/// Computes the thesis's table 7.7: a row for the trials with each correct answer, and a row for
/// all trials. The result is empty if no listener has finished.
pub(super) fn compute_result_rows(study: &Study) -> Vec<ResultRow> {
    let subsets: [&[usize]; 3] = [&[0], &[1], &[0, 1]];
    subsets.into_iter().filter_map(|subset| compute_result_row(study, subset)).collect()
}

/// Computes the row of the scored trials whose correct answer is one of `correct_answers`.
fn compute_result_row(study: &Study, correct_answers: &[usize]) -> Option<ResultRow> {
    let design = &study.design;
    let is_included = |trial: &Trial| correct_answers.contains(&trial.correct_answer);
    let scored_trials = &design.trials[design.practice_trial_count..];
    let trial_count = scored_trials.iter().filter(|trial| is_included(trial)).count();
    let count_correct = |listener| {
        iter_scored_answers(design, listener)
            .filter(|(trial, answer)| is_included(trial) && trial.correct_answer == *answer)
            .count()
    };
    let scores: Vec<_> = study.iter_finished_listeners().map(count_correct).collect();
    let estimate = estimate_accuracy(&scores, trial_count)?;
    Some(ResultRow { trial_count, scores, estimate })
}

/// Formats a CSV table with a row for each answer to a scored trial.
pub(super) fn format_answers_csv(study: &Study) -> String {
    let design = &study.design;
    let answer_names = match design.test {
        TestKind::Mode | TestKind::Model => ["same", "different"],
        TestKind::Soloist => ["first", "second"],
    };
    let mut csv = CSV_HEADER.to_owned();
    for listener in study.iter_finished_listeners() {
        for (number, (trial, answer)) in (1..).zip(iter_scored_answers(design, listener)) {
            let cells = [
                listener.name.as_str(),
                get_test_name(design.test),
                &design.material,
                &design.seed.to_string(),
                &number.to_string(),
                &trial.solo_title,
                &trial.bar_number.to_string(),
                &trial.origins[0],
                &trial.origins[1],
                answer_names[trial.correct_answer],
                answer_names[answer],
                if answer == trial.correct_answer { "1" } else { "0" },
            ];
            csv += &cells.map(escape_cell).join(",");
            csv.push('\n');
        }
    }
    csv
}

/// Returns the name of `test` in file names and in the CSV table.
pub(super) fn get_test_name(test: TestKind) -> &'static str {
    match test {
        TestKind::Mode => "mode",
        TestKind::Model => "model",
        TestKind::Soloist => "soloist",
    }
}

fn iter_scored_answers<'a>(
    design: &'a StudyDesign,
    listener: &'a Listener,
) -> impl Iterator<Item = (&'a Trial, usize)> {
    design.trials.iter().zip(listener.answers.iter().copied()).skip(design.practice_trial_count)
}
