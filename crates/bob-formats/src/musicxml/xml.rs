//! XML parsing with resource limits, accessors for elements, and escaping of text.

use std::borrow::Cow;
use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

use crate::decoding::decode_text;
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::remark::RemarkCollector;

/// The maximum nesting depth of elements. Real scores have a depth of about eight.
const MAX_ELEMENT_DEPTH: usize = 64;
/// The maximum total number of elements, attributes, text nodes and comments, which bounds the
/// parser's memory. Beethoven's whole quartet op. 132 has about 600,000.
const MAX_NODE_COUNT: usize = 4_000_000;
/// The maximum number of attributes of one element. The parser compares every pair of them.
const MAX_ATTRIBUTE_COUNT: u32 = 64;
/// The number of leading bytes that are searched for the XML declaration.
const MAX_DECLARATION_BYTES: usize = 1024;

/// Decodes an XML file, honouring the `encoding` in its declaration.
pub(super) fn decode_document<'a>(bytes: &'a [u8], remarks: &mut RemarkCollector) -> Cow<'a, str> {
    let prefix = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_DECLARATION_BYTES)]);
    decode_text(bytes, find_encoding_label(&prefix), remarks)
}

/// Returns the value of `encoding` in the XML declaration that starts `text`, if any.
fn find_encoding_label(text: &str) -> Option<&str> {
    let (declaration, _) = text.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)
}

/// Parses `text` as XML. Fails if it is malformed, declares entities or exceeds a limit.
pub(super) fn parse_document(text: &str) -> Result<Document<'_>> {
    // Entity expansion can make a small file arbitrarily large, and no score editor uses it.
    let prolog = text.split_once("<score-").map_or(text, |(prolog, _)| prolog);
    if prolog.contains("<!ENTITY") {
        return Err(ReadError::new_unsupported(
            "unsupported <!ENTITY> declaration: expected XML without custom entities",
        ));
    }
    let options = ParsingOptions {
        allow_dtd: true,
        nodes_limit: compute_node_limit(text)?,
        attributes_limit: MAX_ATTRIBUTE_COUNT,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| convert_xml_error(error, text))?;
    // Depth increases by at most one from each node to the next, so checking a sample of the nodes
    // bounds the depth.
    let mut sampled_nodes = document.descendants().step_by(MAX_ELEMENT_DEPTH / 2);
    if sampled_nodes.any(|node| node.ancestors().nth(MAX_ELEMENT_DEPTH).is_some()) {
        return Err(create_size_error());
    }
    Ok(document)
}

/// Returns [`MAX_NODE_COUNT`] less the attributes of `text`, which the parser does not count. Fails
/// early if `text` has too many tags, since a node has at most two.
fn compute_node_limit(text: &str) -> Result<u32> {
    // A node takes more than two bytes on average, so a shorter text is within the limit.
    if text.len() <= 2 * MAX_NODE_COUNT {
        return Ok(MAX_NODE_COUNT as u32);
    }
    let count_matches =
        |character: char, max_count: usize| text.matches(character).take(max_count + 1).count();
    if count_matches('<', 2 * MAX_NODE_COUNT) > 2 * MAX_NODE_COUNT {
        return Err(create_size_error());
    }
    let node_limit = MAX_NODE_COUNT.checked_sub(count_matches('=', MAX_NODE_COUNT));
    node_limit.map(|limit| limit as u32).ok_or_else(create_size_error)
}

/// Converts an `error` from parsing `text` without its leading whitespace.
fn convert_xml_error(error: roxmltree::Error, text: &str) -> ReadError {
    match error {
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            ReadError::new_malformed("truncated file: expected the closing tag of the root element")
                .with_default_location(Location::Line(text.lines().count()))
        }
        roxmltree::Error::NodesLimitReached => create_size_error(),
        roxmltree::Error::AttributesLimitReached => ReadError::new_over_limit(format!(
            "an XML element has too many attributes: expected at most {MAX_ATTRIBUTE_COUNT}"
        )),
        error => {
            let position = error.pos();
            let leading_whitespace = &text[..text.len() - text.trim_start().len()];
            let line_number = leading_whitespace.matches('\n').count() + position.row as usize;
            let column = format!("at column {}", position.col);
            let cause = error.to_string().replace(&format!("at {position}"), &column);
            ReadError::new_malformed(format!("invalid XML: {cause}"))
                .with_default_location(Location::Line(line_number))
        }
    }
}

/// Creates the error for too many nodes or levels, which the parser does not distinguish.
fn create_size_error() -> ReadError {
    ReadError::new_over_limit(format!(
        "the XML is too large or nested too deeply: expected at most {MAX_NODE_COUNT} nodes and \
         {MAX_ELEMENT_DEPTH} levels"
    ))
}

/// Escapes `text` for use as element content or an attribute value. Characters that XML cannot
/// represent become spaces.
pub(super) fn escape_xml(text: &str) -> String {
    let is_illegal =
        |character: char| character.is_control() || matches!(character, '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_illegal, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// A type that the text of an element can be parsed as.
pub(super) trait ElementValue: FromStr {
    /// The description of a valid value, for error messages.
    const EXPECTED: &str;
}

impl ElementValue for f64 {
    const EXPECTED: &str = "a number";
}

impl ElementValue for i8 {
    const EXPECTED: &str = "an integer from -128 to 127";
}

impl ElementValue for u8 {
    const EXPECTED: &str = "an integer from 0 to 255";
}

impl ElementValue for u16 {
    const EXPECTED: &str = "an integer from 0 to 65535";
}

impl ElementValue for char {
    const EXPECTED: &str = "a single letter";
}

/// Accessors for an XML element and its children.
pub(super) trait ElementExt<'a>: Sized {
    /// Returns the tag name without its namespace.
    fn local_name(self) -> &'a str;
    /// Iterates over the child elements, skipping text and comments.
    fn iter_elements(self) -> impl Iterator<Item = Self>;
    /// Iterates over the child elements called `name`.
    fn find_children(self, name: &str) -> impl Iterator<Item = Self>;
    /// Returns the first child element called `name`, or `None` if there is none.
    fn find_child(self, name: &str) -> Option<Self>;
    /// Returns the element's text without surrounding whitespace.
    fn trimmed_text(self) -> &'a str;
    /// Parses the element's text. Fails if it is not a valid `T`.
    fn parse_text<T: ElementValue>(self) -> Result<T>;
    /// Parses the text of the first child called `name`. Returns `Ok(None)` if there is none or it
    /// is empty.
    fn parse_child<T: ElementValue>(self, name: &str) -> Result<Option<T>>;
}

impl<'a> ElementExt<'a> for Node<'a, '_> {
    fn local_name(self) -> &'a str {
        self.tag_name().name()
    }

    fn iter_elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(Node::is_element)
    }

    fn find_children(self, name: &str) -> impl Iterator<Item = Self> {
        self.iter_elements().filter(move |child| child.local_name() == name)
    }

    fn find_child(self, name: &str) -> Option<Self> {
        self.find_children(name).next()
    }

    fn trimmed_text(self) -> &'a str {
        self.text().unwrap_or_default().trim()
    }

    fn parse_text<T: ElementValue>(self) -> Result<T> {
        self.trimmed_text().parse().map_err(|_| create_value_error(self, T::EXPECTED))
    }

    fn parse_child<T: ElementValue>(self, name: &str) -> Result<Option<T>> {
        let Some(child) = self.find_child(name) else { return Ok(None) };
        match child.parse_text() {
            Err(_) if child.trimmed_text().is_empty() => Ok(None),
            result => result.map(Some),
        }
    }
}

/// Creates the error for an `element` whose text does not match the description `expected`.
pub(super) fn create_value_error(element: Node, expected: &str) -> ReadError {
    ReadError::new_malformed(format!(
        "invalid value {} in <{}>: expected {expected}",
        quote_excerpt(element.trimmed_text()),
        element.local_name()
    ))
}

/// Creates the error for an `element` that lacks the required child `child_name`.
pub(super) fn create_missing_child_error(element: Node, child_name: &str) -> ReadError {
    ReadError::new_malformed(format!(
        "incomplete <{}>: expected a <{child_name}> element inside it",
        element.local_name()
    ))
}
