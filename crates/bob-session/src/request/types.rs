//! The requests that a driver can submit, and their responses.

use bob_engrave::Transposition;

use crate::protocol::{ApiRequest, ApiResponse, ClipRequest, ExportRequest};
use crate::scheduler::{Access, Resource};

/// Identifies a request, so that the driver can match its response.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub u64);

/// A request from a page.
#[derive(Debug, Clone)]
pub enum Request {
    /// A JSON request. The response is [`Response::Api`].
    Api(ApiRequest),
    /// Stores an uploaded file of tunes. The response is [`ApiResponse::ImportTunes`].
    ImportTunes {
        /// The name of the uploaded file. It is sanitised before use.
        file_name: String,
        /// The content of the file.
        bytes: Vec<u8>,
    },
    /// Stores an uploaded player file for studies. The response is [`ApiResponse::ImportPlayer`].
    ImportPlayer {
        /// The name of the uploaded file. It is sanitised before use.
        file_name: String,
        /// The content of the file.
        bytes: Vec<u8>,
    },
    /// Encodes a passage as a file. The response is [`Response::File`].
    Export(ExportRequest),
    /// Renders a clip of a study as WAV. The response is [`Response::File`].
    RenderClip(ClipRequest),
    /// Renders one held note of the musician's instrument as WAV, which the page plays when a key
    /// is pressed. The response is [`Response::File`].
    RenderKeySample {
        /// The MIDI pitch, which is clamped to 127.
        pitch: u8,
    },
    /// Renders the practice report. The response is [`Response::Html`].
    RenderReport {
        /// The transposition in which notes and chords are named.
        transposition: Transposition,
        /// The take to show in detail. If no take has this name, the report shows the latest.
        take_name: String,
    },
}

/// The response to a [`Request`] that succeeded.
#[derive(Debug, Clone, PartialEq)]
pub enum Response {
    /// A value to send as JSON.
    Api(ApiResponse),
    /// The content of a file.
    File(Vec<u8>),
    /// An HTML document that has inline styles and no scripts.
    Html(String),
}

impl Request {
    pub(crate) fn access(&self) -> Access {
        match self {
            Self::Api(request) => get_api_access(request),
            Self::ImportTunes { .. } => Access::Write(Resource::Tunes),
            Self::ImportPlayer { .. } => Access::Write(Resource::Studies),
            Self::Export(_)
            | Self::RenderClip(_)
            | Self::RenderKeySample { .. }
            | Self::RenderReport { .. } => Access::None,
        }
    }
}

fn get_api_access(request: &ApiRequest) -> Access {
    match request {
        ApiRequest::ListTunes | ApiRequest::GetTune { .. } => Access::Read(Resource::Tunes),
        ApiRequest::SaveChart { .. } | ApiRequest::RemoveTune { .. } => {
            Access::Write(Resource::Tunes)
        }
        ApiRequest::TrainPlayer { .. } => Access::Write(Resource::PlayerFile),
        ApiRequest::ListStudies
        | ApiRequest::GetStudy { .. }
        | ApiRequest::GetClipDurations { .. }
        | ApiRequest::ExportStudyCsv { .. } => Access::Read(Resource::Studies),
        ApiRequest::CreateStudy(_)
        | ApiRequest::JoinStudy { .. }
        | ApiRequest::SubmitAnswer { .. }
        | ApiRequest::DeleteStudy { .. } => Access::Write(Resource::Studies),
        ApiRequest::GetSessionInfo
        | ApiRequest::PreviewChart { .. }
        | ApiRequest::ListTakes
        | ApiRequest::EngraveTake { .. }
        | ApiRequest::SaveLick { .. }
        | ApiRequest::DeleteTake { .. } => Access::None,
    }
}
