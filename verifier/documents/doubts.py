"""The one list of rules that withhold a verdict. Each has a name, a reason and a test."""

from enum import Enum, unique

from verifier.exact.errors import Undecided


@unique
class Doubt(Enum):
    """The value is the reason that a reader is given. `{}` stands for the text at fault."""

    # A side has no value.
    SYMBOLS = "it has symbols with no value on the page"
    MISSING_SIDE = "a side is missing, or stands outside the formula"
    UNOPENED_BRACKET = "a side starts before the formula does"
    HIDDEN_TERMS = "dots stand for terms that are not on the page"
    COMPUTED = "a value is computed by code, which is never run"
    UNCERTAIN_MACRO = "the value of the macro {} is uncertain here"
    UNKNOWN_SYMBOL = "{} is not arithmetic, nor a macro defined in the document"
    SUBSCRIPT = "a subscript on a number or a bracket is not read"
    UNREADABLE = "a side cannot be read: {}"
    COLON_IN_BRACKETS = "a colon inside brackets is not read"
    COMMA_BETWEEN_STATEMENTS = "a comma between digits may end the statement"
    REFUSED_DECLARATION = "the declaration of {} was refused, or rests on one"
    FAULT = "exact-verifier failed here with {}; please report this with the formula"

    # The link is not one to decide, whether it holds or not.
    QUESTION = "it is put as a question or a supposition"
    BARE_INTEGERS = "= between two bare integers is taken to be deliberate"
    SHAPES = "the sides are not of one shape"
    ORDER_OF_TUPLES = "tuples and matrices have no standard order"
    ORDER_UNDER_MODULUS = "only equalities are checked under a modulus"
    CONGRUENCE_OF_TUPLES = "a congruence is checked only between integers"
    DIFFERENT_UNITS = "the sides are in different units"
    MIXED_TERMS = "its terms are in different units"
    NOT_NUMBERS = "the words near it say that its letters may not be numbers"
    E_AS_NAME = "e may be a name here"
    PI_AS_NAME = "π may be a name here"

    # A step with letters is neither confirmed nor a slip.
    CUSTOM = "it holds if {}"
    ROUNDED_COEFFICIENTS = "it may hold for numbers that its decimals are rounded from"
    UNPROVED_ORDER = "no counterexample was found, but an inequality is confirmed only by a proof"
    TOO_HARD = "it takes more work than one step is allowed"

    # All the rest let a link be confirmed, but never called wrong. First, where a side ends:
    STARTS_IN_PROSE = "the left side may start before the formula does"
    ENDS_IN_PROSE = "the right side may go on after the formula ends"
    ROW_OF_TWO_EQUATIONS = "it is not clear which equation this row continues"
    BROKEN_ROW = "it is not clear whether a side goes on from one row to the next"
    SPLIT_NUMBER = "the digits on either side of a comma or a gap may be one number"
    MINUS_AFTER_GAP = "what follows the gap may be subtracted from what precedes it"
    NUMBER_AFTER_ARROW = "the number after the arrow may be a limit"
    LOOSE_START = "it is not clear where the left side starts"
    LOOSE_END = "it is not clear where the right side ends"
    END_BETWEEN_NUMBERS = "what stands between the numbers may end the chain"
    NUMBER_OF_EVENT = "the number before the sign may belong to an event"
    ITEM_NUMBER = "the number in brackets may number an item"
    CORRECTED = "the number before the arrow may be corrected by the one after it"

    # What the notation means.
    PROGRESSION = "the terms that the dots stand for are a guess"
    X_AS_TIMES = "x may be a name here"
    POINT_AS_TIMES = "a point may be a times sign or a full stop"
    OF_AS_TIMES = "of may not be a times sign"
    C_AS_BINOMIAL = "C may be a name"
    MIXED_NUMBER = "it may not be a mixed number"
    PERCENT_AS_REMAINDER = "% between numbers may be a remainder"
    COLON = "a colon may be a ratio, a time or a label"
    CYCLES = "the brackets may be the cycles of a permutation"
    INTEGERS_IN_BRACKETS = "integers in brackets may be a set, a class or a continued fraction"
    INTEGER_PART = "square brackets may be the integer part"
    E_AS_POWER_OF_TEN = "the e may stand for a power of ten"
    RANGE = "the left side may be a range"
    RANKING = "the digits may be items in a ranking"
    NOT_EQUAL = "!= may mean not equal"
    TRIPLE_BAR = "≡ may be a congruence or a definition"
    CANCELLED = "what is struck out may or may not count"
    THOUSANDS_POINT = "it holds if a point separates thousands"
    OTHER_ARITHMETIC = "the words near it speak of a modulus, a remainder or another base"
    MAPPING = "the arrow may map one interval to another"
    FIRST_SIDE = "≠ may speak of the end of the chain, and not of its neighbour"

    # Units and scales.
    UNITS = "it may hold once its units are taken into account"
    BOTH_IN_PERCENT = "it holds only if both sides are in percent"
    SEVERAL_SCALES = "it has several words of scale"
    DEGREE_SIGN = "a degree sign may be a label or a factor"
    WORD_AS_QUANTITY = "a word in it may be a quantity and not a unit"
    CAPITALS_AS_QUANTITY = "a word in capitals may be a quantity and not a unit"
    WORDS_IN_BRACKETS = "the words in brackets may be a factor"

    # How near the sides are meant to be.
    NEAR_FORMULAS = "≈ between two formulas states no precision"
    NEAR_SYMBOLS = "≈ through a symbolic side states no precision"
    NAMED_APPROXIMATION = "the words near it speak of an approximation, which may not be a rounding"
    NEAR_ZERO = "≈ 0 does not say how small a value must be"
    NEGLIGIBLE = "0 may stand for a negligible value"
    ORDER_OF_MAGNITUDE = "a bare power of ten may give only the order of magnitude"
    ODDS_IN_WORDS = "odds in words state no precision"
    UNPRINTED_DIGITS = "it turns on digits that are not printed"

    # Whether the author claims it.
    TAKEN_BACK = "the next row takes this equality back"
    DENIED = "the words near it say that it is false, or that someone else claims it"
    CONDITION = "it may be a condition on the name, and not a claim"
    RESTATED = "this row may give the quantity another value"
    SAME_SLIP = "it is the slip reported before it"
    TOO_MANY_READINGS = "the chain has too many readings to try them all"

    # The link fails, but does not look like a slip. These make it suspect, and not wrong.
    UNRELATED_SIDES = "the sides are so unlike that the sentence may give them another meaning"
    BARE_COMPARISON = "the sentence may put this comparison to the test, and not claim it"
    ACROSS_ROWS = "a new statement may start in the rows between the sides"
    MACHINE_DIGITS = "the sides agree as far as a computer's single precision goes"


class Withheld(Undecided):
    """Ends the work on a side or a link."""

    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt.value)
        self.doubt = doubt
