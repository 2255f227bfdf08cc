//! The strongly connected components of a graph, by Tarjan's algorithm.

const UNSEEN: u32 = u32::MAX;
const DONE: u32 = u32::MAX - 1;

/// The components of a graph that is given as each node's successors. Each comes after all those that it leads to.
pub(crate) fn components(successors: &[Vec<u32>]) -> Vec<Vec<u32>> {
    // The lowest place in `open` that each node is known to reach.
    let (mut lowest, mut open, mut found) = (vec![UNSEEN; successors.len()], Vec::new(), Vec::new());
    // A node, its place in `open`, and how many of its successors have been looked at.
    let mut path: Vec<(usize, usize, usize)> = Vec::new();
    for first in 0..successors.len() {
        let mut next = (lowest[first] == UNSEEN).then_some(first);
        loop {
            if let Some(node) = next.take() {
                lowest[node] = open.len() as u32;
                path.push((node, open.len(), 0));
                open.push(node as u32);
            }
            let Some((node, place, tried)) = path.last_mut() else { break };
            match successors[*node].get(*tried).map(|&to| to as usize) {
                Some(to) if lowest[to] == UNSEEN => next = Some(to),
                Some(to) => (lowest[*node], *tried) = (lowest[*node].min(lowest[to]), *tried + 1),
                None => {
                    if lowest[*node] as usize == *place {
                        let component = open.split_off(*place);
                        component.iter().for_each(|&member| lowest[member as usize] = DONE);
                        found.push(component);
                    }
                    path.pop();
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn components_come_after_those_that_they_lead_to() {
        let successors = [vec![1], vec![2, 3], vec![0], vec![4], vec![3, 4], vec![1]];
        assert_eq!(super::components(&successors), [vec![3, 4], vec![0, 1, 2], vec![5]]);
    }
}
