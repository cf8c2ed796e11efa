//! Bindings to the part of JACK's C API that BoB uses. The library is loaded on first use.

use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::sync::LazyLock;

use libloading::Library;

/// A `jack_client_t *`.
pub type ClientHandle = *mut c_void;
/// A `jack_port_t *`.
pub type PortHandle = *mut c_void;
/// A port's buffer, which is valid for one process cycle.
pub type PortBuffer = *mut c_void;
/// A null-terminated array of C strings, or null if it is empty. It must be freed with `jack_free`.
pub type NameList = *mut *const c_char;

pub const MIDI_PORT_TYPE: &CStr = c"8 bit raw midi";
pub const NO_START_SERVER: c_int = 1;
pub const PORT_IS_INPUT: c_ulong = 1;
pub const PORT_IS_OUTPUT: c_ulong = 2;
pub const CAPTURE_LATENCY: c_int = 0;
pub const PLAYBACK_LATENCY: c_int = 1;

/// A `jack_midi_event_t`.
#[repr(C)]
pub struct MidiEvent {
    /// The offset from the start of the cycle, in frames.
    pub time: u32,
    pub size: usize,
    pub buffer: *const u8,
}

/// JACK's functions, or `None` if its library cannot be loaded. The library is never unloaded.
pub static JACK_API: LazyLock<Option<JackApi>> = LazyLock::new(JackApi::load_library);

/// Defines `JackApi`, with a function pointer for each `symbol: signature` pair.
macro_rules! define_api {
    ($($symbol:ident: $signature:ty,)*) => {
        /// Pointers to JACK's functions.
        pub struct JackApi {
            $(pub $symbol: $signature,)*
            _library: Library,
        }

        impl JackApi {
            /// Returns `None` if the library or any of its symbols is missing.
            fn load_library() -> Option<Self> {
                // SAFETY: Loading libjack has no preconditions. Each signature matches its headers,
                // and `_library` keeps the library loaded for as long as the pointers exist.
                unsafe {
                    let library = Library::new("libjack.so.0").ok()?;
                    Some(Self {
                        $($symbol: *library.get(stringify!($symbol)).ok()?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

define_api! {
    jack_set_error_function: unsafe extern "C" fn(extern "C" fn(*const c_char)),
    jack_set_info_function: unsafe extern "C" fn(extern "C" fn(*const c_char)),
    jack_client_open: unsafe extern "C" fn(*const c_char, c_int, *mut c_int, ...) -> ClientHandle,
    jack_client_close: unsafe extern "C" fn(ClientHandle) -> c_int,
    jack_activate: unsafe extern "C" fn(ClientHandle) -> c_int,
    jack_on_shutdown:
        unsafe extern "C" fn(ClientHandle, unsafe extern "C" fn(*mut c_void), *mut c_void),
    jack_set_process_callback: unsafe extern "C" fn(
        ClientHandle,
        unsafe extern "C" fn(u32, *mut c_void) -> c_int,
        *mut c_void,
    ) -> c_int,
    jack_get_sample_rate: unsafe extern "C" fn(ClientHandle) -> u32,
    jack_last_frame_time: unsafe extern "C" fn(ClientHandle) -> u32,
    jack_get_ports:
        unsafe extern "C" fn(ClientHandle, *const c_char, *const c_char, c_ulong) -> NameList,
    jack_connect: unsafe extern "C" fn(ClientHandle, *const c_char, *const c_char) -> c_int,
    jack_free: unsafe extern "C" fn(*mut c_void),
    jack_port_register:
        unsafe extern "C" fn(ClientHandle, *const c_char, *const c_char, c_ulong, c_ulong) -> PortHandle,
    jack_port_by_name: unsafe extern "C" fn(ClientHandle, *const c_char) -> PortHandle,
    jack_port_is_mine: unsafe extern "C" fn(ClientHandle, PortHandle) -> c_int,
    jack_port_name: unsafe extern "C" fn(PortHandle) -> *const c_char,
    jack_port_name_size: unsafe extern "C" fn() -> c_int,
    jack_port_get_aliases: unsafe extern "C" fn(PortHandle, *const *mut c_char) -> c_int,
    jack_port_get_connections: unsafe extern "C" fn(PortHandle) -> NameList,
    jack_port_get_latency_range: unsafe extern "C" fn(PortHandle, c_int, *mut [u32; 2]),
    jack_port_get_buffer: unsafe extern "C" fn(PortHandle, u32) -> PortBuffer,
    jack_midi_get_event_count: unsafe extern "C" fn(PortBuffer) -> u32,
    jack_midi_event_get: unsafe extern "C" fn(*mut MidiEvent, PortBuffer, u32) -> c_int,
    jack_midi_clear_buffer: unsafe extern "C" fn(PortBuffer),
    jack_midi_event_write: unsafe extern "C" fn(PortBuffer, u32, *const u8, usize) -> c_int,
}
