//! Scenario tests, which run whole sessions on simulated time against storage in memory.

mod driver;
mod jam;
mod microphone;
mod midi;
mod page;
mod review;
mod saving;
mod studies;
mod tunes;
