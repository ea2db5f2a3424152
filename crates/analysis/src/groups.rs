//! Things that are joined in pairs, and the groups that this makes.

use std::collections::HashMap;
use std::hash::Hash;

/// A union-find. What was never joined is a group by itself.
pub struct Groups<T> {
    places: HashMap<T, usize>,
    parents: Vec<usize>,
}

impl<T: Hash + Eq> Groups<T> {
    pub fn new() -> Self {
        Self { places: HashMap::new(), parents: Vec::new() }
    }

    pub fn join(&mut self, one: T, other: T) {
        let (one, other) = (self.group_of(one), self.group_of(other));
        self.parents[one.max(other)] = one.min(other);
    }

    /// A number that is the same for all of a group, until the next join.
    pub fn group_of(&mut self, member: T) -> usize {
        let mut place = *self.places.entry(member).or_insert(self.parents.len());
        if place == self.parents.len() {
            self.parents.push(place);
        }
        while self.parents[place] != place {
            self.parents[place] = self.parents[self.parents[place]];
            place = self.parents[place];
        }
        place
    }
}
