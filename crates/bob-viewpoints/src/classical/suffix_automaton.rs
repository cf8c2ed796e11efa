//! A suffix automaton that counts every substring of a corpus, in space linear in its length.
//!
//! A state represents the substrings that end at the same set of positions: one longest substring,
//! and its suffixes down to some length. They all have the same continuations, so following the
//! suffix links visits each distinct set of counts once, however long the context is.

use crate::symbol::Symbol;

/// The maximum context length. Without a limit, a corpus that loops one bar takes quadratic time.
const MAX_ORDER: u32 = 1000;

/// The index of the state of the empty string.
const ROOT_STATE: u32 = 0;

/// The number of occurrences of every substring of a set of symbol sequences.
#[derive(Debug, Clone)]
pub struct SuffixAutomaton {
    states: Vec<AutomatonState>,
    /// The edges of each state are contiguous and sorted by symbol. Their capacity is their number
    /// rounded up to a power of two.
    edges: Vec<Edge>,
}

/// A class of substrings that end at the same positions.
#[derive(Debug, Clone, Copy, Default)]
struct AutomatonState {
    /// The length of the longest substring.
    length: u32,
    /// The state of the longest suffix that is not in this state.
    suffix_link: u32,
    /// The number of occurrences of each substring.
    count: u32,
    /// The count of the longest substring under update exclusion. That of a shorter one is always 1.
    update_excluded_count: u32,
    /// The index of the state's first edge in `edges`.
    first_edge: u32,
    edge_count: u32,
    /// Whether the substrings occur at the end of a sequence.
    is_terminal: bool,
}

/// A transition on one symbol.
#[derive(Debug, Clone, Copy, Default)]
#[repr(Rust, packed(4))]
struct Edge {
    symbol: Symbol,
    destination: u32,
}

/// A substring that occurs in a [`SuffixAutomaton`]. The default is the empty string.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SuffixContext {
    state: u32,
    /// The length of the substring.
    pub order: u32,
}

impl SuffixContext {
    /// Returns a value that identifies the context uniquely within its automaton.
    pub fn to_symbol(self) -> Symbol {
        (Symbol::from(self.state) << 32) | Symbol::from(self.order)
    }
}

/// A position in a sequence that is being learned or followed. The default is the start.
#[derive(Debug, Clone, Copy, Default)]
pub struct SuffixCursor {
    /// The state of the whole prefix that has been learned.
    prefix_state: u32,
    /// The longest suffix of the prefix that occurs in the automaton, up to the maximum order.
    pub context: SuffixContext,
}

/// A symbol that has followed a context.
#[derive(Debug, Clone, Copy)]
pub struct Continuation {
    /// The symbol.
    pub symbol: Symbol,
    /// The state of the context followed by `symbol`.
    destination: u32,
}

impl Default for SuffixAutomaton {
    fn default() -> Self {
        Self { states: vec![AutomatonState::default()], edges: Vec::new() }
    }
}

impl SuffixAutomaton {
    /// Reserves the approximate capacity for `symbol_count` more symbols. This lowers peak memory,
    /// because the allocator is slow to release the buffers that a growing vector frees.
    pub(super) fn reserve_symbols(&mut self, symbol_count: usize) {
        self.states.reserve(2 * symbol_count);
        self.edges.reserve(4 * symbol_count);
    }

    /// Counts every substring of `symbols`, and records the end of the sequence.
    pub fn learn_sequence(&mut self, symbols: impl IntoIterator<Item = Symbol>) {
        let mut cursor = SuffixCursor::default();
        for symbol in symbols {
            self.learn_symbol(&mut cursor, symbol);
        }
        self.mark_end(cursor);
    }

    /// Counts `symbol` after every suffix of the prefix at `cursor`, and advances `cursor`.
    pub fn learn_symbol(&mut self, cursor: &mut SuffixCursor, symbol: Symbol) {
        cursor.prefix_state = self.extend_prefix(cursor.prefix_state, symbol);
        let order = cursor.context.order + 1;
        let mut state = if order <= MAX_ORDER {
            cursor.prefix_state
        } else {
            // The extension may have split the context's state, so it is looked up again.
            self.extend_context(self.truncate_context(cursor.context, MAX_ORDER), symbol).state
        };
        cursor.context = self.truncate_context(SuffixContext { state, order }, MAX_ORDER);
        while state != ROOT_STATE {
            self.states[state as usize].count += 1;
            state = self.state_at(state).suffix_link;
        }
    }

    /// Records that the sequence learned with `cursor` has ended.
    pub fn mark_end(&mut self, cursor: SuffixCursor) {
        let mut state = cursor.prefix_state;
        while !self.state_at(state).is_terminal {
            self.states[state as usize].is_terminal = true;
            state = self.state_at(state).suffix_link;
        }
    }

    /// Advances `cursor` past `symbol` without counting it.
    pub fn follow_symbol(&self, cursor: &mut SuffixCursor, symbol: Symbol) {
        let context = self.extend_context(cursor.context, symbol);
        cursor.context = self.truncate_context(context, MAX_ORDER);
    }

    /// Appends `symbol` to `context`, and returns the longest suffix of the result that occurs.
    fn extend_context(&self, context: SuffixContext, symbol: Symbol) -> SuffixContext {
        let follow_edge = |suffix: SuffixContext| {
            let edge = self.edges[self.find_edge(suffix.state, symbol).ok()?];
            Some(SuffixContext { state: edge.destination, order: suffix.order + 1 })
        };
        self.iter_suffixes(context).find_map(follow_edge).unwrap_or_default()
    }

    /// Returns the longest suffix of `context` whose length is at most `max_order`.
    pub fn truncate_context(&self, context: SuffixContext, max_order: u32) -> SuffixContext {
        let order = context.order.min(max_order);
        let state = self
            .iter_suffixes(context)
            .find(|&suffix| self.find_shortest_equivalent(suffix).order <= order)
            .map_or(ROOT_STATE, |suffix| suffix.state);
        SuffixContext { state, order }
    }

    /// Returns the shortest suffix of `context` that occurs at exactly the same positions.
    pub fn find_shortest_equivalent(&self, context: SuffixContext) -> SuffixContext {
        let order = self.follow_suffix_link(context).map_or(0, |suffix| suffix.order + 1);
        SuffixContext { order, ..context }
    }

    /// Iterates over `context` and then over each longest suffix that occurs more often than the one
    /// before it. The last item is the empty context.
    pub fn iter_suffixes(&self, context: SuffixContext) -> impl Iterator<Item = SuffixContext> {
        std::iter::successors(Some(context), |&context| self.follow_suffix_link(context))
    }

    /// Returns the longest suffix of `context` in another state, or `None` if `context` is empty.
    fn follow_suffix_link(&self, context: SuffixContext) -> Option<SuffixContext> {
        if context.state == ROOT_STATE {
            return None;
        }
        let state = self.state_at(context.state).suffix_link;
        Some(SuffixContext { state, order: self.state_at(state).length })
    }

    /// Returns the number of distinct symbols that have followed `context`. The end of a sequence
    /// counts as one symbol.
    pub fn branch_count(&self, context: SuffixContext) -> usize {
        let state = self.state_at(context.state);
        state.edge_count as usize + usize::from(state.is_terminal)
    }

    /// Iterates over the symbols that have followed `context`, in ascending order.
    pub fn iter_continuations(&self, context: SuffixContext) -> impl Iterator<Item = Continuation> {
        self.outgoing_edges(context.state)
            .iter()
            .map(|&Edge { symbol, destination }| Continuation { symbol, destination })
    }

    /// Returns the number of times that `continuation` has followed `context`. With
    /// `update_exclusion`, it counts only the occurrences that were new to every longer context.
    pub fn continuation_count(
        &self,
        context: SuffixContext,
        continuation: Continuation,
        update_exclusion: bool,
    ) -> u32 {
        let state = self.state_at(continuation.destination);
        if !update_exclusion {
            state.count
        } else if state.length == context.order + 1 {
            state.update_excluded_count
        } else {
            1
        }
    }

    fn state_at(&self, index: u32) -> &AutomatonState {
        &self.states[index as usize]
    }

    fn outgoing_edges(&self, state: u32) -> &[Edge] {
        let state = self.state_at(state);
        &self.edges[state.first_edge as usize..][..state.edge_count as usize]
    }

    /// Searches the edges of `state` for `symbol`. Returns `Ok` with the edge's index in `edges`, or
    /// `Err` with the offset among the state's edges at which it would be inserted.
    fn find_edge(&self, state: u32, symbol: Symbol) -> Result<usize, usize> {
        let offset =
            self.outgoing_edges(state).binary_search_by_key(&symbol, |edge| edge.symbol)?;
        Ok(self.state_at(state).first_edge as usize + offset)
    }

    /// Adds the states and edges for appending `symbol` to the longest substring of `prefix_state`.
    /// Returns the state whose longest substring is the result.
    fn extend_prefix(&mut self, prefix_state: u32, symbol: Symbol) -> u32 {
        let new_state = self.states.len() as u32;
        let mut state = prefix_state;
        let suffix_link = loop {
            let offset = match self.find_edge(state, symbol) {
                Ok(edge) if state == prefix_state => return self.record_repeated_edge(state, edge),
                Ok(edge) => break self.record_repeated_edge(state, edge),
                Err(offset) => offset,
            };
            if state == prefix_state {
                self.states.push(AutomatonState {
                    length: self.state_at(prefix_state).length + 1,
                    update_excluded_count: 1,
                    ..AutomatonState::default()
                });
            }
            self.insert_edge(state, offset, Edge { symbol, destination: new_state });
            if state == ROOT_STATE {
                break ROOT_STATE;
            }
            state = self.state_at(state).suffix_link;
        };
        self.states[new_state as usize].suffix_link = suffix_link;
        new_state
    }

    /// Records another traversal of the edge at `edge_index` from `source`, which is the longest
    /// context that already had this edge. Returns the state of the resulting substring.
    ///
    /// That substring must be the longest of its state, so the destination is split if necessary.
    fn record_repeated_edge(&mut self, mut source: u32, edge_index: usize) -> u32 {
        let Edge { symbol, destination } = self.edges[edge_index];
        let length = self.state_at(source).length + 1;
        if self.state_at(destination).length == length {
            self.states[destination as usize].update_excluded_count += 1;
            return destination;
        }
        let split_state = self.states.len() as u32;
        self.states.push(AutomatonState {
            length,
            update_excluded_count: 2,
            ..*self.state_at(destination)
        });
        self.states[destination as usize].suffix_link = split_state;
        self.relocate_edges(split_state, self.state_at(split_state).edge_count);
        while let Ok(index) = self.find_edge(source, symbol)
            && self.edges[index].destination == destination
        {
            self.edges[index].destination = split_state;
            source = self.state_at(source).suffix_link;
        }
        split_state
    }

    /// Inserts `edge` at `offset` among the edges of `state`, relocating them if they are at capacity.
    fn insert_edge(&mut self, state: u32, offset: usize, edge: Edge) {
        let edge_count = self.state_at(state).edge_count;
        if edge_count == 0 || edge_count.is_power_of_two() {
            self.relocate_edges(state, edge_count + 1);
        }
        let edges = &mut self.edges[self.states[state as usize].first_edge as usize..];
        edges.copy_within(offset..edge_count as usize, offset + 1);
        edges[offset] = edge;
        self.states[state as usize].edge_count += 1;
    }

    /// Copies the edges of `state` to the end of `edges`, with a capacity of at least `min_capacity`.
    fn relocate_edges(&mut self, state: u32, min_capacity: u32) {
        let AutomatonState { first_edge, edge_count, .. } = *self.state_at(state);
        let start = self.edges.len();
        self.edges.extend_from_within(first_edge as usize..(first_edge + edge_count) as usize);
        self.edges.resize(start + min_capacity.next_power_of_two() as usize, Edge::default());
        self.states[state as usize].first_edge = start as u32;
    }
}
