//! Tests a one-hour jam. It is a separate test binary because it counts every allocation in the
//! process.

mod common;

use std::alloc::System;
use std::collections::HashMap;

use bob_jam::{Engine, Jam, JamEvent, JamSettings, LOOKAHEAD_SECONDS};
use bob_music::{Note, PlayedBeats, PlayedNote, Role};
use common::{BLUES, build_form, generate_solo, run_jam, to_key_events};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const TEMPO_BPM: f64 = 300.0;
const TOTAL_BEATS: f64 = TEMPO_BPM * 60.0;
const LOOKAHEAD_BEATS: f64 = LOOKAHEAD_SECONDS.to_f64() * TEMPO_BPM / 60.0;
const TICK_BEATS: f64 = 0.1;
/// An allowance for the jazz engine's memory of the player, which has a bounded number of entries.
const PLAYER_MEMORY_BYTES: usize = 3 << 20;

#[test]
fn one_hour_jam_has_no_late_or_stuck_notes_and_bounded_memory_growth() {
    let form = build_form(BLUES, "4/4");
    let key_events = to_key_events(&generate_solo(&form, 0..TOTAL_BEATS as usize / 4, 1));
    let settings = JamSettings {
        seed: 1,
        tempo: TEMPO_BPM,
        turn_bars: 4,
        warm_up_bars: 24,
        engine: Engine::default(),
    };
    let mut jam = Jam::new(form, settings, None);

    let mut press_times: HashMap<(Role, u8), PlayedBeats> = HashMap::with_capacity(256);
    let mut previous_time = PlayedBeats::NEG_INFINITY;
    let mut note_count = 0;
    let mut bob_note_count = 0;
    let mut check_event = |now: PlayedBeats, event: JamEvent| {
        let JamEvent::Key(role, key) = event else { return };
        assert!(
            (key.time - now).to_f64() >= LOOKAHEAD_BEATS - TICK_BEATS - 1e-6,
            "{key:?} was emitted at {now}"
        );
        assert!(key.time >= previous_time);
        previous_time = key.time;
        let is_press = key.velocity > 0;
        let previous_press = if is_press {
            press_times.insert((role, key.pitch), key.time)
        } else {
            press_times.remove(&(role, key.pitch))
        };
        assert_eq!(previous_press.is_none(), is_press, "{role:?} {key:?}");
        assert!(
            press_times.values().all(|&press_time| key.time - press_time < PlayedBeats(16.1)),
            "a key was held for longer than a turn: {press_times:?}"
        );
        note_count += usize::from(is_press);
        bob_note_count += usize::from(is_press && role == Role::Bob);
    };
    run_jam(&mut jam, &key_events, -10.0..200.0, TICK_BEATS, &mut check_event);
    let region = Region::new(ALLOCATOR);
    run_jam(&mut jam, &key_events, 200.0..TOTAL_BEATS, TICK_BEATS, &mut check_event);

    let take_bytes = (key_events.len() / 2 + note_count) * size_of::<PlayedNote>()
        + bob_note_count * size_of::<Note>();
    let growth_bytes = region.change().bytes_allocated - region.change().bytes_deallocated;
    assert!(bob_note_count > 12_000, "{bob_note_count} notes");
    // A vector's capacity may be twice its length.
    assert!(
        growth_bytes < 2 * take_bytes + PLAYER_MEMORY_BYTES,
        "{growth_bytes} bytes for a take of {take_bytes}"
    );
}
