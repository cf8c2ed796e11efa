//! The driver for JACK, and for PipeWire's implementation of it. It contains all of BoB's unsafe
//! code.

mod api;
mod process;

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};

use bob_music::Seconds;

use crate::config::{CLIENT_NAME, ExternalPort, LocalPort};
use crate::error::MidiError;
use crate::sequencer::Sequencer;
use api::{ClientHandle, JACK_API, JackApi, NameList, PortHandle};
use process::{ProcessState, handle_process};

/// A JACK client.
///
/// For the lifetime of this value, `client` is open and each of `ports` is null or belongs to it.
pub(crate) struct Driver {
    api: &'static JackApi,
    client: ClientHandle,
    /// Indexed by [`LocalPort`].
    ports: [PortHandle; LocalPort::COUNT],
    /// Null until the sequencer starts. After that, only JACK's process thread accesses it.
    process_state: *mut ProcessState,
    /// Set when the server shuts down. It is leaked, because JACK may write to it at any time.
    is_shut_down: &'static AtomicBool,
}

/// Discards a diagnostic from JACK, which is not meant for end users.
extern "C" fn discard_log_message(_message: *const c_char) {}

/// Records that the server has shut down.
///
/// # Safety
/// `is_shut_down` must point to a live [`AtomicBool`].
unsafe extern "C" fn handle_shutdown(is_shut_down: *mut c_void) {
    // SAFETY: The pointer is the driver's flag, which is never freed.
    unsafe { &*is_shut_down.cast::<AtomicBool>() }.store(true, Ordering::Relaxed);
}

impl Driver {
    /// Connects to a running JACK server. It never starts one.
    pub(crate) fn open() -> Result<Self, MidiError> {
        let api = JACK_API.as_ref().ok_or(MidiError::LibraryNotFound)?;
        let is_shut_down: &AtomicBool = Box::leak(Box::default());
        let client_name = to_c_string(CLIENT_NAME);
        // SAFETY: `client_name` outlives the call, the options need no variadic arguments, and
        // `client` is used only if it is not null.
        let client = unsafe {
            (api.jack_set_error_function)(discard_log_message);
            (api.jack_set_info_function)(discard_log_message);
            let client = (api.jack_client_open)(client_name.as_ptr(), api::NO_START_SERVER, &mut 0);
            if client.is_null() {
                return Err(MidiError::ServerNotRunning);
            }
            (api.jack_on_shutdown)(client, handle_shutdown, is_shut_down.as_ptr().cast());
            client
        };
        Ok(Self { api, client, ports: [null_mut(); _], process_state: null_mut(), is_shut_down })
    }

    /// Registers `port`. Every JACK port is visible to other programs, so `_is_virtual` is ignored.
    pub(crate) fn register_port(
        &mut self,
        port: LocalPort,
        _is_virtual: bool,
    ) -> Result<(), MidiError> {
        let flags = if port.is_input() { api::PORT_IS_INPUT } else { api::PORT_IS_OUTPUT };
        let name = to_c_string(port.name());
        let port_type = api::MIDI_PORT_TYPE.as_ptr();
        // SAFETY: The client is open, and the strings outlive the call.
        let handle = unsafe {
            (self.api.jack_port_register)(self.client, name.as_ptr(), port_type, flags, 0)
        };
        self.ports[port as usize] = handle;
        if handle.is_null() {
            return Err(MidiError::OperationFailed(format!("create the port \"{}\"", port.name())));
        }
        Ok(())
    }

    /// Moves `sequencer` to JACK's process thread. Call it once, after registering the ports.
    pub(crate) fn start_sequencer(&mut self, sequencer: Sequencer) -> Result<(), MidiError> {
        let Self { api, client, ports, .. } = *self;
        let state = ProcessState { api, client, ports, sequencer, previous_end: None };
        self.process_state = Box::into_raw(Box::new(state));
        // SAFETY: Only the callback accesses the state, which is freed after the client has closed.
        let is_active = unsafe {
            (api.jack_set_process_callback)(client, handle_process, self.process_state.cast()) == 0
                && (api.jack_activate)(client) == 0
        };
        is_active.ok_or_else(|| {
            MidiError::OperationFailed(format!("activate the JACK client \"{CLIENT_NAME}\""))
        })
    }

    /// Fails if the server has shut down.
    pub(crate) fn check_server(&self) -> Result<(), MidiError> {
        (!self.is_shut_down.load(Ordering::Relaxed)).ok_or(MidiError::ServerStopped)
    }

    /// Returns the ports of other clients that `port` could be connected to.
    pub(crate) fn list_external_ports(&self, port: LocalPort) -> Vec<ExternalPort> {
        let flags = if port.is_input() { api::PORT_IS_OUTPUT } else { api::PORT_IS_INPUT };
        let port_type = api::MIDI_PORT_TYPE.as_ptr();
        // SAFETY: The client is open, and JACK has just allocated the list.
        let names = unsafe {
            self.take_name_list((self.api.jack_get_ports)(self.client, null(), port_type, flags))
        };
        names.into_iter().filter_map(|name| self.find_external_port(name)).collect()
    }

    /// Looks up the aliases of the port `name`. Returns `None` if it has gone or is this client's
    /// own.
    fn find_external_port(&self, name: String) -> Option<ExternalPort> {
        let api = self.api;
        // SAFETY: `handle` is used only if it is not null. JACK writes at most two aliases, each a
        // C string of at most `jack_port_name_size` bytes.
        unsafe {
            let handle = (api.jack_port_by_name)(self.client, to_c_string(&name).as_ptr());
            if handle.is_null() || (api.jack_port_is_mine)(self.client, handle) != 0 {
                return None;
            }
            let buffer_length = (api.jack_port_name_size)() as usize + 1;
            let mut buffers = [vec![0; buffer_length], vec![0; buffer_length]];
            let pointers = buffers.each_mut().map(Vec::as_mut_ptr);
            let alias_count =
                (api.jack_port_get_aliases)(handle, pointers.as_ptr()).max(0) as usize;
            let aliases = pointers.iter().take(alias_count).map(|&pointer| copy_c_string(pointer));
            Some(ExternalPort {
                name,
                aliases: aliases.filter(|alias| !alias.is_empty()).collect(),
            })
        }
    }

    /// Connects `port` to the port `external_name`. It succeeds if they are already connected.
    pub(crate) fn connect_port(
        &mut self,
        port: LocalPort,
        external_name: &str,
    ) -> Result<(), MidiError> {
        let local = to_c_string(&self.get_port_name(port));
        let external = to_c_string(external_name);
        let [source, destination] =
            if port.is_input() { [external, local] } else { [local, external] };
        // SAFETY: The client is open, and the strings outlive the call.
        let status =
            unsafe { (self.api.jack_connect)(self.client, source.as_ptr(), destination.as_ptr()) };
        // A patchbay may have made the connection first.
        let is_connected =
            status == 0 || self.list_connections(port).iter().any(|name| name == external_name);
        is_connected.ok_or_else(|| {
            MidiError::OperationFailed(format!("connect to the port \"{external_name}\""))
        })
    }

    /// Returns the names of the ports that `port` is connected to.
    pub(crate) fn list_connections(&self, port: LocalPort) -> Vec<String> {
        let Some(handle) = self.get_handle(port) else { return Vec::new() };
        // SAFETY: `handle` belongs to the open client, and JACK has just allocated the list.
        unsafe { self.take_name_list((self.api.jack_port_get_connections)(handle)) }
    }

    /// Returns the full name of `port`, or an empty string if it is not registered.
    pub(crate) fn get_port_name(&self, port: LocalPort) -> String {
        let Some(handle) = self.get_handle(port) else { return String::new() };
        // SAFETY: `handle` belongs to the open client, so it has a name.
        unsafe { copy_c_string((self.api.jack_port_name)(handle)) }
    }

    /// Returns the minimum capture latency of the input plus the minimum playback latency of the
    /// output.
    pub(crate) fn round_trip_seconds(&self) -> Seconds {
        let get_min_latency = |port, latency_mode| {
            let mut frame_range = [0; 2];
            if let Some(handle) = self.get_handle(port) {
                // SAFETY: `handle` belongs to the open client, and a latency range is two `u32`s.
                unsafe {
                    (self.api.jack_port_get_latency_range)(handle, latency_mode, &mut frame_range)
                };
            }
            f64::from(frame_range[0])
        };
        // SAFETY: The client is open.
        let sample_rate = unsafe { (self.api.jack_get_sample_rate)(self.client) };
        let frame_count = get_min_latency(LocalPort::In, api::CAPTURE_LATENCY)
            + get_min_latency(LocalPort::Out, api::PLAYBACK_LATENCY);
        Seconds::from_frames(frame_count, sample_rate)
    }

    /// Returns the handle of `port`, or `None` if it is not registered.
    fn get_handle(&self, port: LocalPort) -> Option<PortHandle> {
        Some(self.ports[port as usize]).filter(|handle| !handle.is_null())
    }

    /// Copies the strings of `list`, and frees it.
    ///
    /// # Safety
    /// `list` must have been returned by JACK, and must not be used again.
    unsafe fn take_name_list(&self, list: NameList) -> Vec<String> {
        if list.is_null() {
            return Vec::new();
        }
        // SAFETY: The entries are C strings, and none is read past the terminating null.
        unsafe {
            let pointers = (0..).map(|index| *list.add(index)).take_while(|name| !name.is_null());
            let names = pointers.map(|pointer| copy_c_string(pointer)).collect();
            (self.api.jack_free)(list.cast());
            names
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Closing can block forever after the server has shut down, so the client is then leaked.
        if self.check_server().is_ok() {
            // SAFETY: The client is not used again. Closing it ends its callbacks, so nothing else
            // can access `process_state`, which came from `Box::into_raw`.
            unsafe {
                (self.api.jack_client_close)(self.client);
                if !self.process_state.is_null() {
                    drop(Box::from_raw(self.process_state));
                }
            }
        }
    }
}

/// Converts `name` for JACK. A name that contains a NUL becomes empty, and neither matches any
/// port.
fn to_c_string(name: &str) -> CString {
    CString::new(name).unwrap_or_default()
}

/// Copies a C string, replacing invalid UTF-8.
///
/// # Safety
/// `pointer` must point to a NUL-terminated string.
unsafe fn copy_c_string(pointer: *const c_char) -> String {
    // SAFETY: The caller guarantees a NUL-terminated string.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}
