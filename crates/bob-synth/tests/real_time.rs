//! Checks that the functions for the audio thread do not allocate.
//!
//! The check counts every allocation in the process, so it runs without the test harness, whose own
//! thread allocates.

use std::alloc::System;

use bob_music::{Role, Seconds};
use bob_synth::Synthesiser;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() {
    rendering_does_not_allocate();
}

fn rendering_does_not_allocate() {
    let mut synthesiser = Synthesiser::new(48_000);
    for (index, role) in (0..200).zip(Role::ALL.into_iter().cycle()) {
        synthesiser.schedule_key_event(
            Seconds(f64::from(index) / 100.0),
            role,
            36 + index % 40,
            90,
        );
    }
    let mut frame_count = 0;
    let measured_region = Region::new(ALLOCATOR);
    synthesiser.render_until(Seconds(1.0), |block| frame_count += block.len());
    synthesiser.set_level(Role::Piano, 1.4);
    synthesiser.set_instrument(Role::Bob, 11);
    synthesiser.render_until(Seconds(2.0), |block| frame_count += block.len());
    let statistics = measured_region.change();
    assert_eq!(frame_count, 96_000);
    assert_eq!(statistics.allocations, 0);
    assert_eq!(statistics.reallocations, 0);
}
