//! Orders tasks so that no two modify the same stored resource at the same time.

use std::collections::VecDeque;

/// Stored data that is updated by reading, modifying and writing it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resource {
    PlayerFile,
    Studies,
    Tunes,
}

/// How a task uses a [`Resource`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// The task never waits.
    None,
    /// The task waits for earlier writers. It blocks no later one, because files are replaced
    /// atomically and the tunes are a snapshot.
    Read(Resource),
    /// The task waits for earlier writers, and locks the resource until it finishes.
    Write(Resource),
    /// The task completes the update that the lock's current holder began, so it runs next.
    ContinueWrite(Resource),
}

impl Access {
    fn required_resource(self) -> Option<Resource> {
        match self {
            Self::None => None,
            Self::Read(resource) | Self::Write(resource) | Self::ContinueWrite(resource) => {
                Some(resource)
            }
        }
    }

    fn locked_resource(self) -> Option<Resource> {
        self.required_resource().filter(|_| !matches!(self, Self::Read(_)))
    }
}

/// A first-in, first-out queue of tasks, in which a task waits while its resource is locked.
pub(crate) struct Scheduler<T> {
    queue: VecDeque<(Access, T)>,
    locked_resources: Vec<Resource>,
    running_count: usize,
}

impl<T> Scheduler<T> {
    pub fn new() -> Self {
        Self { queue: VecDeque::new(), locked_resources: Vec::new(), running_count: 0 }
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.running_count == 0
    }

    pub fn submit_task(&mut self, access: Access, task: T) {
        match access {
            Access::ContinueWrite(_) => self.queue.push_front((access, task)),
            _ => self.queue.push_back((access, task)),
        }
    }

    /// Removes and returns the first task that can run, or `None` if every task must wait.
    pub fn start_next_task(&mut self) -> Option<T> {
        let index = self.queue.iter().position(|(access, _)| self.is_available(*access))?;
        let (access, task) = self.queue.remove(index)?;
        if let Some(resource) = access.locked_resource() {
            self.locked_resources.push(resource);
        }
        self.running_count += 1;
        Some(task)
    }

    /// Records the end of a task that was submitted with `access`, and releases its lock.
    pub fn finish_task(&mut self, access: Access) {
        self.locked_resources.retain(|&resource| Some(resource) != access.locked_resource());
        self.running_count -= 1;
    }

    fn is_available(&self, access: Access) -> bool {
        access.required_resource().is_none_or(|resource| !self.locked_resources.contains(&resource))
    }
}
