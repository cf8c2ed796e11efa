//! Helpers that the integration tests share.

#![allow(dead_code, reason = "each test binary uses only some of these")]

mod directory;

use bob_formats::Music;
use bob_music::Performance;
pub use directory::TestDirectory;

impl TestDirectory {
    /// Reads the first piece of the file `name`, and converts it to a performance if it is a score.
    pub fn read_performance(&self, name: &str) -> Performance {
        let piece = bob_formats::read_pieces(&self.read_bytes(name)).unwrap().remove(0);
        match piece.music.unwrap() {
            Music::Performance(performance) => performance,
            Music::Score(score) => score.into(),
        }
    }

    /// Reads the names of the parts of the first piece in the file `name`.
    pub fn read_part_names(&self, name: &str) -> Vec<String> {
        self.read_performance(name).parts.into_iter().map(|part| part.name).collect()
    }

    /// Reads the column `heading` of the CSV file `name`, whose cells must contain no commas.
    pub fn read_csv_column(&self, name: &str, heading: &str) -> Vec<String> {
        let table = self.read_text(name);
        let mut rows = table.lines().map(|row| row.split(','));
        let column_index = rows.next().unwrap().position(|cell| cell == heading).unwrap();
        rows.map(|mut cells| cells.nth(column_index).unwrap().to_owned()).collect()
    }

    /// Runs `bob` with `arguments` on `thread_count` worker threads, and asserts that it succeeds.
    #[track_caller]
    pub fn run_with_threads(&self, arguments: &str, thread_count: usize) {
        let mut command = self.build_command(arguments);
        let output = command.env("RAYON_NUM_THREADS", thread_count.to_string()).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "bob {arguments}: {stderr}");
    }
}
