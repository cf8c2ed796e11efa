//! JACK's process callback. It runs on the real-time thread, and neither allocates nor locks.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};

use bob_music::Seconds;

use super::api::{ClientHandle, JackApi, MidiEvent, PortBuffer, PortHandle};
use crate::config::LocalPort;
use crate::message::MidiMessage;
use crate::sequencer::Sequencer;

/// The state that the process callback owns.
pub(super) struct ProcessState {
    pub api: &'static JackApi,
    pub client: ClientHandle,
    /// Indexed by [`LocalPort`]. An unused port is null.
    pub ports: [PortHandle; LocalPort::COUNT],
    pub sequencer: Sequencer,
    /// The end of the previous cycle, or `None` before the first.
    pub previous_end: Option<Timestamp>,
}

/// One instant on both JACK's clock and the sequencer's.
#[derive(Clone, Copy)]
pub(super) struct Timestamp {
    /// JACK's frame counter, which wraps within about a day.
    frame: u32,
    seconds: Seconds,
}

/// Runs one process cycle of `frame_count` frames.
///
/// # Safety
/// `state` must point to a [`ProcessState`] that nothing else accesses, and the caller must be the
/// process thread of that state's JACK client.
pub(super) unsafe extern "C" fn handle_process(frame_count: u32, state: *mut c_void) -> c_int {
    // SAFETY: The caller guarantees exclusive access, within the process callback.
    unsafe { (*state.cast::<ProcessState>()).run_cycle(frame_count) };
    0
}

impl ProcessState {
    /// Passes this cycle's input to the sequencer, and writes its output.
    ///
    /// # Safety
    /// It must be called from the process callback, with that callback's `frame_count`.
    unsafe fn run_cycle(&mut self, frame_count: u32) {
        let api = self.api;
        // SAFETY: The client is open during its callback.
        let sample_rate = unsafe { (api.jack_get_sample_rate)(self.client) };
        let to_seconds = |frame_count: f64| Seconds::from_frames(frame_count, sample_rate);
        // SAFETY: The client is open during its callback.
        let start_frame = unsafe { (api.jack_last_frame_time)(self.client) };
        let buffers = self.ports.map(|port| {
            if port.is_null() {
                return null_mut();
            }
            // SAFETY: `port` belongs to the open client, and `frame_count` is this cycle's.
            unsafe { (api.jack_port_get_buffer)(port, frame_count) }
        });
        // The frame counter jumps over missed cycles, and does not advance while JACK freewheels.
        let start_seconds = self.previous_end.map_or(Seconds::ZERO, |previous| {
            let skipped_frames = start_frame.wrapping_sub(previous.frame).cast_signed().max(0);
            previous.seconds + to_seconds(skipped_frames.into())
        });
        self.previous_end = Some(Timestamp {
            frame: start_frame.wrapping_add(frame_count),
            seconds: start_seconds + to_seconds(frame_count.into()),
        });

        for port in [LocalPort::Out, LocalPort::ClockOut] {
            let buffer = buffers[port as usize];
            if !buffer.is_null() {
                // SAFETY: `buffer` is an output buffer of this cycle.
                unsafe { (api.jack_midi_clear_buffer)(buffer) };
            }
        }
        let mut write_message = |port: LocalPort, time: Seconds, message: MidiMessage| {
            let buffer = buffers[port as usize];
            let frame_offset = (time - start_seconds).to_frames(sample_rate).round() as u32;
            let frame_offset = frame_offset.min(frame_count.saturating_sub(1));
            if !buffer.is_null() {
                // SAFETY: `buffer` is an output buffer of this cycle, and JACK copies `bytes`.
                message.with_bytes(|bytes| unsafe {
                    (api.jack_midi_event_write)(buffer, frame_offset, bytes.as_ptr(), bytes.len())
                });
            }
        };

        self.sequencer.process_commands(start_seconds, &mut write_message);
        let mut inputs = [LocalPort::In, LocalPort::ClockIn].map(|port| {
            // SAFETY: The buffer is null or an input buffer of this cycle, and is read within it.
            (port, unsafe { iter_events(api, buffers[port as usize]) }.peekable())
        });
        // Merge the events of the two inputs in time order.
        while let Some((_, port, events)) = inputs
            .iter_mut()
            .filter_map(|(port, events)| Some((events.peek()?.0, *port, events)))
            .min_by_key(|(frame_offset, ..)| *frame_offset)
            && let Some((frame_offset, bytes)) = events.next()
        {
            let time = start_seconds + to_seconds(frame_offset.into());
            self.sequencer.process_input(port, time, bytes, &mut write_message);
        }
        // An event in the last half frame rounds to the first frame of the next cycle.
        let end_seconds = start_seconds + to_seconds(f64::from(frame_count) - 0.5);
        self.sequencer.play_until(end_seconds, &mut write_message);
    }
}

/// Iterates over the frame offset and bytes of each event in `buffer`.
///
/// # Safety
/// `buffer` must be null or an input buffer, and the results must not be used after its cycle.
unsafe fn iter_events(api: &JackApi, buffer: PortBuffer) -> impl Iterator<Item = (u32, &[u8])> {
    // SAFETY: The caller guarantees that a non-null `buffer` is a current input buffer.
    let event_count =
        if buffer.is_null() { 0 } else { unsafe { (api.jack_midi_get_event_count)(buffer) } };
    (0..event_count).filter_map(move |index| {
        let mut event = MidiEvent { time: 0, size: 0, buffer: null() };
        // SAFETY: `buffer` is a current input buffer, and `index` is below its event count.
        let status = unsafe { (api.jack_midi_event_get)(&mut event, buffer, index) };
        if status != 0 || event.buffer.is_null() {
            return None;
        }
        // SAFETY: On success, `event.buffer` points to `event.size` bytes within `buffer`.
        Some((event.time, unsafe { std::slice::from_raw_parts(event.buffer, event.size) }))
    })
}
