//! Relays between a WebSocket and one connection of the session.

use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use bob_session::{ClientInput, ClientOutput};

use super::driver::{ConnectionHandle, SessionDriver};

/// About four times the size of the page's largest message, a microphone block.
const MAX_MESSAGE_BYTES: usize = 4096;

pub async fn upgrade_socket(
    State(driver): State<Arc<SessionDriver>>,
    upgrade: WebSocketUpgrade,
) -> Response {
    upgrade.max_message_size(MAX_MESSAGE_BYTES).on_upgrade(|mut socket| async move {
        // An error from either call means that the page has gone, so there is no one to report it to.
        let _ = relay_messages(&mut socket, driver.open_connection()).await;
        let _ = socket.send(Message::Close(None)).await;
    })
}

/// Returns when either side closes.
async fn relay_messages(
    socket: &mut WebSocket,
    mut connection: ConnectionHandle,
) -> anyhow::Result<()> {
    loop {
        tokio::select! {
            // Sending has priority, so a page that stops reading cannot make the outputs accumulate.
            biased;
            output = connection.receive_output() => match output {
                Some(ClientOutput::Audio(bytes)) => socket.send(Message::binary(bytes)).await?,
                Some(ClientOutput::Message(message)) => {
                    socket.send(Message::text(serde_json::to_string(&message)?)).await?;
                }
                Some(ClientOutput::Midi(_)) => {}
                Some(ClientOutput::Close) | None => return Ok(()),
            },
            message = socket.recv() => match message.transpose()? {
                Some(Message::Text(text)) => connection.send_input(ClientInput::from_text(&text)),
                Some(Message::Binary(bytes)) => {
                    connection.send_input(ClientInput::from_binary(&bytes));
                }
                Some(Message::Ping(_) | Message::Pong(_)) => {}
                Some(Message::Close(_)) | None => return Ok(()),
            },
        }
    }
}
