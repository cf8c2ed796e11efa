//! Grouping of a bar's notes under beams.

use bob_music::{Bar, Beats};

use super::event::StaffEvent;

/// Sets the beam flags and the stem directions of the `events` of `bar`. Notes are beamed within a
/// pulse or a tuplet, and plain eighth notes within each half of a 4/4 bar.
pub(super) fn assign_beam_groups(events: &mut [StaffEvent], bar: &Bar) {
    let meter = bar.meter;
    let pulse_count = meter.iter_pulses().count() as i64;
    let is_four_four = meter.has_quarter_note_pulse() && pulse_count == 4;
    // An overlong bar spans several meters, so the pulses are numbered through all of them.
    let compute_pulse_index = |event: &StaffEvent| {
        let offset = event.onset - bar.downbeat();
        let index_in_meter = offset.rem_euclid(meter.length()).count_steps(meter.pulse_length());
        offset.count_steps(meter.length()) * pulse_count + index_in_meter.min(pulse_count - 1)
    };
    let compute_half_index = |event: &StaffEvent| compute_pulse_index(event).div_euclid(2);
    for index in 1..events.len() {
        let previous = &events[index - 1];
        let current = &events[index];
        let is_in_half_of_plain_eighths = || {
            let half_index = compute_half_index(current);
            compute_half_index(previous) == half_index
                && events
                    .iter()
                    .filter(|event| {
                        compute_half_index(event) == half_index && event.beam_count() > 0
                    })
                    .all(|event| event.duration == Beats::EIGHTH)
        };
        let is_beamed = previous.beam_count() > 0
            && current.beam_count() > 0
            && (compute_pulse_index(previous) == compute_pulse_index(current)
                || current.is_tuplet_continuation()
                || (is_four_four && is_in_half_of_plain_eighths()));
        events[index - 1].is_beamed_to_next = is_beamed;
        events[index].is_beamed_to_previous = is_beamed;
    }
    for group in events.chunk_by_mut(|event, _| event.is_beamed_to_next) {
        if group.len() > 1 {
            assign_stem_direction(group);
        }
    }
}

/// Gives all stems of `group` the direction of the note that is farthest from the middle line. If
/// two notes are equally far, the mean position decides.
fn assign_stem_direction(group: &mut [StaffEvent]) {
    let iter_steps = || group.iter().map(StaffEvent::staff_step);
    let extreme_step_sum = iter_steps().min().unwrap_or(0) + iter_steps().max().unwrap_or(0);
    let is_stem_up = match extreme_step_sum {
        0 => iter_steps().sum::<i32>() < 0,
        _ => extreme_step_sum < 0,
    };
    for event in group {
        event.is_stem_up = is_stem_up;
    }
}

/// Returns whether secondary beams are broken at a tuplet that starts or ends at `time`.
pub(super) fn is_secondary_beam_boundary(time: Beats) -> bool {
    time.is_multiple_of(Beats::EIGHTH)
}
