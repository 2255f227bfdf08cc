//! A record as a tree of moves, in which a program can show and edit its variations and comments.

use super::Record;
use super::annotation::Annotation;
use super::tokens::{Token, Tokens};
use super::write::{annotated, move_words, wrapped};
use crate::notation::move_text::WrittenMove;
use crate::{Error, Game, Hole, Seat};

/// Variations lie within variations so deep at most. Deeper ones are read as asides.
const MOST_DEPTH: usize = 100;

/// A move of a tree, or its start. A tree is a list of these, in which the start comes first and every move comes after
/// its parent. A move's first child carries its line on, and the others begin variations.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MoveNode {
    /// The place in the list of the move before it.
    pub parent: usize,
    /// Who lifted which hole. The start has none.
    pub played: Option<(Seat, Hole)>,
    /// The comment before it, if it begins a variation.
    pub lead: String,
    /// Marks such as `!?`.
    pub glyphs: Vec<String>,
    /// The comment after it.
    pub comment: String,
    /// What stands after it in round brackets and is no line of legal moves.
    pub asides: Vec<String>,
}

impl Record {
    /// Its moves and variations as a tree, whose list begins with the start and the record's own moves.
    #[doc(hidden)]
    pub fn tree(&self) -> Vec<MoveNode> {
        let mut tree = Tree { nodes: vec![MoveNode::default()], children: vec![Vec::new()] };
        let line = Line { moves: self.moves.clone(), annotations: self.annotations.clone() };
        tree.add_line(0, self.game_after(0), line, 0);
        tree.nodes
    }

    /// The record with the variations and comments of a tree. Its own moves, its tags and its result stay, so moves
    /// after its end become a variation. A record with neither moves nor a result takes the tree's first line for its own.
    ///
    /// # Errors
    /// If the nodes are no tree of legal moves whose first line begins with the record's.
    #[doc(hidden)]
    pub fn with_tree(&self, nodes: &[MoveNode]) -> Result<Self, Error> {
        let tree = Tree::of(nodes)?;
        let mut path: Vec<usize> = tree.line_from(0).skip(1).collect();
        let mut record = self.clone();
        if self.moves.is_empty() && !path.is_empty() && self.result.is_none() {
            record = self.with_moves(tree.holes(&path))?;
        }
        path.truncate(record.moves.len());
        if tree.holes(&path) != record.moves {
            return Err(Error::Record("the tree does not begin with the record's own moves".to_owned()));
        }
        let mut annotations: Vec<_> = remarks(&tree.nodes[0]).map(|remark| (0, remark)).collect();
        annotations.extend(tree.annotations(&path, self.game_after(0), 0, 0)?);
        // A variation replaces a move, so one that goes on after the last move begins with that.
        let (last, earlier) = (path.last().copied(), path.len().saturating_sub(1));
        for &next in &tree.children[last.unwrap_or(0)] {
            annotations
                .push((path.len(), tree.variation(last, next, record.game_after(earlier), earlier, 1)?));
        }
        annotations.extend(self.annotations.iter().filter(|(after, _)| *after > self.moves.len()).cloned());
        Ok(Self { annotations, ..record })
    }

    /// The comments above its tags.
    #[doc(hidden)]
    pub fn preface(&self) -> impl Iterator<Item = &str> {
        self.preamble.iter().filter_map(Annotation::text)
    }
}

/// Legal moves in a row. Each annotation stands after so many of them.
struct Line {
    moves: Vec<Hole>,
    annotations: Vec<(usize, Annotation)>,
}

impl Line {
    /// The line that a variation's text holds, if that is nothing but legal moves of `game` and their annotations.
    fn parse(text: &str, mut game: Game) -> Option<Self> {
        let mut reader = Tokens::new(text);
        let tokens: Vec<Token> = std::iter::from_fn(|| reader.next()).collect::<Result<_, _>>().ok()?;
        let mut line = Self { moves: Vec::new(), annotations: Vec::new() };
        for token in tokens {
            let mut note = |annotation| line.annotations.push((line.moves.len(), annotation));
            let mut written = Vec::new();
            match token {
                Token::Letter(letter) => written.push(WrittenMove::Letter(letter)),
                Token::Squares(squares) => written.push(WrittenMove::Squares(squares)),
                Token::Digits(digits) if game.rules().numbers_holes() => {
                    written.extend(WrittenMove::in_digits(digits))
                }
                Token::Comment(inner) => note(Annotation::comment(inner, ["{", "}"])),
                Token::LineComment(inner) => note(Annotation::comment(inner, [";", "\n"])),
                Token::Variation(inner) => note(Annotation::variation(inner)),
                Token::Glyph(glyph) => note(Annotation::Glyph(glyph.to_owned())),
                Token::MoveNumber(_) | Token::Gap => {}
                Token::Digits(_) | Token::Tag(..) | Token::Position(_) | Token::Result(_) => return None,
            }
            for written in written {
                let hole = game.read_move(written).ok()?;
                game.play(hole).ok()?;
                line.moves.push(hole);
            }
        }
        let is_led_by_more =
            |(after, annotation): &(usize, Annotation)| *after == 0 && annotation.inner().is_none();
        (!line.moves.is_empty() && !line.annotations.iter().any(is_led_by_more)).then_some(line)
    }
}

struct Tree {
    nodes: Vec<MoveNode>,
    children: Vec<Vec<usize>>,
}

impl Tree {
    fn of(nodes: &[MoveNode]) -> Result<Self, Error> {
        let is_sound =
            |(at, node): (usize, &MoveNode)| (node.parent < at && node.played.is_some()) == (at > 0);
        if nodes.is_empty() || !nodes.iter().enumerate().all(is_sound) {
            return Err(Error::Record(
                "a tree has its start first, and each move after its parent".to_owned(),
            ));
        }
        let mut children = vec![Vec::new(); nodes.len()];
        nodes.iter().enumerate().skip(1).for_each(|(at, node)| children[node.parent].push(at));
        Ok(Self { nodes: nodes.to_vec(), children })
    }

    /// Adds a line from the node `start`, at which `game` stands. A move that the tree has already is shared.
    fn add_line(&mut self, start: usize, mut game: Game, line: Line, depth: usize) {
        let (mut path, mut replayed) = (vec![start], game.clone());
        for &hole in &line.moves {
            path.push(self.child(path[path.len() - 1], replayed.mover(), hole));
            replayed.play(hole).expect("a line holds only legal moves");
        }
        let mut made = 0;
        for (after, annotation) in line.annotations.into_iter().filter(|(after, _)| *after < path.len()) {
            match annotation {
                Annotation::Variation(inner) => {
                    for &hole in &line.moves[made..after.saturating_sub(1)] {
                        game.play(hole).expect("a line holds only legal moves");
                        made += 1;
                    }
                    match (after > 0 && depth < MOST_DEPTH)
                        .then(|| Line::parse(&inner, game.clone()))
                        .flatten()
                    {
                        Some(variation) => self.add_line(path[made], game.clone(), variation, depth + 1),
                        None => self.nodes[path[after]].asides.push(inner),
                    }
                }
                Annotation::Glyph(glyph) => self.nodes[path[after]].glyphs.push(glyph),
                comment => {
                    let is_lead = after == 0 && depth > 0;
                    let node = &mut self.nodes[path[after + usize::from(is_lead)]];
                    let text = if is_lead { &mut node.lead } else { &mut node.comment };
                    *text = format!("{text}\n{}", comment.inner().unwrap_or_default()).trim().to_owned();
                }
            }
        }
    }

    fn child(&mut self, parent: usize, mover: Seat, hole: Hole) -> usize {
        let played = Some((mover, hole));
        self.children[parent]
            .iter()
            .copied()
            .find(|&child| self.nodes[child].played == played)
            .unwrap_or_else(|| {
                self.children[parent].push(self.nodes.len());
                self.children.push(Vec::new());
                self.nodes.push(MoveNode { parent, played, ..MoveNode::default() });
                self.nodes.len() - 1
            })
    }

    /// A node, and the first children that follow it.
    fn line_from(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.children[node].first().copied())
    }

    fn holes(&self, path: &[usize]) -> Vec<Hole> {
        path.iter().filter_map(|&node| Some(self.nodes[node].played?.1)).collect()
    }

    /// What stands between the moves of `path`, each after so many of them. `game` has had `earlier` moves.
    /// The variations of a variation's first move belong to the line around it.
    fn annotations(
        &self,
        path: &[usize],
        mut game: Game,
        earlier: usize,
        depth: usize,
    ) -> Result<Vec<(usize, Annotation)>, Error> {
        let mut annotations = Vec::new();
        for ((at, &node), hole) in path.iter().enumerate().zip(self.holes(path)) {
            let node = &self.nodes[node];
            annotations.extend(Annotation::comments(&node.lead).map(|lead| (at, lead)));
            annotations.extend(remarks(node).map(|remark| (at + 1, remark)));
            for &other in self.children[node.parent].iter().skip(1).filter(|_| at > 0 || depth == 0) {
                annotations
                    .push((at + 1, self.variation(None, other, game.clone(), earlier + at, depth + 1)?));
            }
            game.play(hole)?;
        }
        Ok(annotations)
    }

    /// The variation that begins with the node `first`, after the move of `repeated` if there is one.
    fn variation(
        &self,
        repeated: Option<usize>,
        first: usize,
        game: Game,
        earlier: usize,
        depth: usize,
    ) -> Result<Annotation, Error> {
        if depth > MOST_DEPTH {
            return Err(Error::Record(format!("variations may lie {MOST_DEPTH} deep at most")));
        }
        let (path, mut moves): (Vec<usize>, _) =
            (self.line_from(first).collect(), self.holes(repeated.as_slice()));
        let (mut later, shift) = (game.clone(), moves.len());
        moves.iter().try_for_each(|&hole| later.play(hole))?;
        let mut annotations = self.annotations(&path, later, earlier + shift, depth)?;
        annotations.iter_mut().for_each(|(after, _)| *after += shift);
        moves.extend(self.holes(&path));
        let mut words = move_words(game, earlier, &moves);
        if earlier % 2 == 1 {
            words[0].insert_str(0, &format!("{}... ", earlier / 2 + 1));
        }
        let text = wrapped(&annotated(words, &annotations));
        // Straight after a bracket, a semicolon would begin no comment.
        Ok(Annotation::variation(&if text.starts_with(';') { format!(" {text}") } else { text }))
    }
}

/// What follows a node's move, apart from its variations.
fn remarks(node: &MoveNode) -> impl Iterator<Item = Annotation> {
    let glyphs = node.glyphs.iter().cloned().map(Annotation::Glyph);
    let asides = node.asides.iter().map(|aside| Annotation::variation(aside));
    glyphs.chain(Annotation::comments(&node.comment)).chain(asides)
}
