//! The hierarchy that indentation gives a configuration.

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Blank lines and bare `!` separate statements; they neither open nor close a block.
fn is_filler(line: &str) -> bool {
    matches!(line.trim(), "" | "!")
}

/// For each line, the index of the line that it stands under.
pub fn parents(lines: &[&str]) -> Vec<Option<usize>> {
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut parents = Vec::with_capacity(lines.len());
    for (index, line) in lines.iter().enumerate() {
        let depth = indent(line);
        if is_filler(line) {
            let enclosing = open.partition_point(|&(_, open_depth)| open_depth < depth);
            parents.push(enclosing.checked_sub(1).map(|place| open[place].0));
            continue;
        }
        while open.last().is_some_and(|&(_, open_depth)| open_depth >= depth) {
            open.pop();
        }
        parents.push(open.last().map(|&(parent, _)| parent));
        open.push((index, depth));
    }
    parents
}

/// Extends a choice of lines to the lines that they stand under.
pub fn add_ancestors(chosen: &mut [bool], parents: &[Option<usize>]) {
    for index in (0..chosen.len()).rev() {
        if let (true, Some(parent)) = (chosen[index], parents[index]) {
            chosen[parent] = true;
        }
    }
}

/// Extends a choice of lines to the lines that stand under them.
pub fn add_descendants(chosen: &mut [bool], parents: &[Option<usize>]) {
    for index in 0..chosen.len() {
        chosen[index] |= parents[index].is_some_and(|parent| chosen[parent]);
    }
}
