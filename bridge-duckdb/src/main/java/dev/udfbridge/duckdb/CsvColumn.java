package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.duckdb.Tally.Mark;
import dev.udfbridge.error.InputException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One column in all of an input's CSV files: settles its type and how its values are spelled. */
final class CsvColumn {
  private static final Logger LOG = LoggerFactory.getLogger(CsvColumn.class);
  private static final Set<Kind> ISO = EnumSet.of(Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT);
  private static final Set<Kind> UNSURE_NUMBERS =
      EnumSet.of(Kind.POINT_OR_THOUSANDS, Kind.COMMA_OR_THOUSANDS);

  /** The column within one file. */
  record Place(CsvSurvey survey, int index) {
    Tally tally() {
      return survey.tallies().get(index);
    }

    boolean has(Kind kind) {
      return tally().has(kind);
    }
  }

  private final String name;
  private final List<Place> places;
  private final ReadOptions options;
  private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
  private final boolean inferred;
  private final Field field;

  CsvColumn(String name, List<Place> places, @Nullable DataType declared, ReadOptions options)
      throws SQLException {
    this.name = name;
    this.places = places;
    this.options = options;
    places.forEach(place -> kinds.addAll(place.tally().kinds()));
    kinds.remove(Kind.MISSING);
    this.inferred = declared == null;
    this.field = declared == null ? infer() : field(declared);
  }

  Field field() {
    return field;
  }

  /** SQL for the column's values in one file. */
  String sql(Place place) throws SQLException {
    ArrowType.ArrowTypeID type = field.getType().getTypeID();
    char separator =
        switch (type) {
          case Int, FloatingPoint, Decimal -> separator(place);
          default -> '.';
        };
    boolean dated = type == ArrowType.ArrowTypeID.Date || type == ArrowType.ArrowTypeID.Timestamp;
    List<String> formats = dated ? dateFormats() : List.of();
    String cell = "c" + place.index;
    String checked = new Conversion(name, separator, formats, options).sql(cell, field);
    DataType wanted = ArrowFields.typeOf(field);
    if (!(inferred || fitsAsItStands(wanted))
        || options.dateFormat() != null
        || has(Mark.NANOSECONDS)) {
      return checked;
    }
    Shortcut shortcut = new Shortcut(cell, place.tally(), checked);
    return switch (type) {
      case Int, FloatingPoint, Decimal ->
          shortcut.number(wanted, separator, inferred && options.decimalSeparator() == null);
      case Date, Timestamp -> shortcut.date(wanted, formats, place.survey.database());
      default -> checked;
    };
  }

  private boolean fitsAsItStands(DataType declared) {
    if (declared == Simple.BIGINT) {
      return EnumSet.of(Kind.INTEGER, Kind.LONG_INTEGER).containsAll(kinds);
    } else if (declared == Simple.DOUBLE) {
      return kinds.stream().allMatch(Kind::isNumber);
    } else if (declared == Simple.TIMESTAMP_NTZ) {
      return EnumSet.of(Kind.DATE, Kind.TIMESTAMP).containsAll(kinds);
    }
    return (declared == Simple.DATE && kinds.equals(EnumSet.of(Kind.DATE)))
        || (declared == Simple.TIMESTAMP && kinds.equals(EnumSet.of(Kind.INSTANT)));
  }

  private boolean has(Mark mark) {
    return places.stream().anyMatch(place -> place.tally().has(mark));
  }

  private Field field(DataType type) {
    return ArrowFields.of(name, type, options.zone().getId());
  }

  private Field infer() throws SQLException {
    if (kinds.isEmpty() || kinds.contains(Kind.IDENTIFIER)) {
      return field(Simple.STRING);
    } else if (kinds.equals(EnumSet.of(Kind.BOOLEAN))) {
      return field(Simple.BOOLEAN);
    } else if (kinds.equals(EnumSet.of(Kind.TIME))) {
      return field(Simple.TIME);
    } else if (kinds.stream().allMatch(Kind::isNumber) && !mixesSeparators()) {
      return field(numberType());
    } else if (kinds.stream().allMatch(Kind::isDate)
        && (!kinds.contains(Kind.INSTANT) || kinds.size() == 1)) {
      return dateField();
    }
    warnOfStrays();
    return field(Simple.STRING);
  }

  private boolean mixesSeparators() {
    return places.stream()
        .anyMatch(place -> place.tally().showsPoint() && place.tally().showsComma());
  }

  private DataType numberType() throws SQLException {
    boolean whole = true;
    for (Place place : places) {
      Kind fraction = separator(place) == '.' ? Kind.POINT_OR_THOUSANDS : Kind.COMMA_OR_THOUSANDS;
      whole &= List.of(fraction, Kind.POINT, Kind.COMMA, Kind.REAL).stream().noneMatch(place::has);
    }
    if (whole) {
      return Simple.BIGINT;
    }
    Digits digits = Digits.NONE;
    if (mayExceedDouble()) {
      for (Place place : places) {
        digits = digits.and(place.survey.digits(place.index, separator(place)));
      }
    }
    return digits.type();
  }

  private boolean mayExceedDouble() {
    return kinds.contains(Kind.LONG_INTEGER) || has(Mark.MANY_DIGITS);
  }

  /** The decimal separator: as the user says, else as the column shows, else as its file does. */
  private char separator(Place place) throws SQLException {
    String given = options.decimalSeparator();
    if (given != null) {
      return given.charAt(0);
    } else if (place.tally().showsPoint() || place.tally().showsComma()) {
      return place.tally().showsPoint() ? '.' : ',';
    } else if (UNSURE_NUMBERS.stream().noneMatch(place::has)) {
      return '.';
    }
    boolean point = place.survey.tallies().stream().anyMatch(Tally::showsPoint);
    boolean comma = place.survey.tallies().stream().anyMatch(Tally::showsComma);
    char delimiter = place.survey.file().delimiter();
    if (point != comma && (point || delimiter != ',')) {
      return point ? '.' : ',';
    } else if (!comma && !place.has(Kind.COMMA_OR_THOUSANDS) && delimiter != ';') {
      return '.';
    }
    throw ambiguity(
        place,
        UNSURE_NUMBERS,
        "may have decimals or thousands. Add --decimal-separator '.' or --decimal-separator ','");
  }

  private Field dateField() {
    String format = options.dateFormat();
    boolean timed =
        kinds.contains(Kind.TIMESTAMP)
            || (kinds.contains(Kind.PLAIN_DATE) && format != null && Spellings.hasTime(format))
            || (!ISO.containsAll(kinds) && has(Mark.CLOCK));
    boolean zoned =
        kinds.contains(Kind.INSTANT)
            || (kinds.contains(Kind.PLAIN_DATE) && format != null && format.matches(".*%[zZ].*"));
    if (!timed && !zoned) {
      return field(Simple.DATE);
    }
    TimeUnit unit = has(Mark.NANOSECONDS) ? TimeUnit.NANOSECOND : TimeUnit.MICROSECOND;
    return Field.nullable(
        name, new ArrowType.Timestamp(unit, zoned ? options.zone().getId() : null));
  }

  /** The formats, besides ISO 8601 and the user's, that the column's dates are in. */
  private List<String> dateFormats() throws SQLException {
    boolean dayFirst = kinds.contains(Kind.DAY_FIRST);
    boolean monthFirst = kinds.contains(Kind.MONTH_FIRST);
    String choice = "Add --date-format %d/%m/%Y or --date-format %m/%d/%Y, with its own separators";
    if (kinds.contains(Kind.SHORT_YEAR)) {
      throw ambiguity(
          Kind.SHORT_YEAR,
          "may be a date with a two-digit year. Add --date-format, such as %d/%m/%y");
    } else if (dayFirst && monthFirst) {
      throw ambiguity(Kind.MONTH_FIRST, "is month-first among day-first dates. Mend the file");
    } else if (!dayFirst && !monthFirst && kinds.contains(Kind.DAY_OR_MONTH_FIRST)) {
      throw ambiguity(Kind.DAY_OR_MONTH_FIRST, "may be day-first or month-first. " + choice);
    }
    List<String> formats = new ArrayList<>();
    if (dayFirst || monthFirst) {
      checkAgreesWithOption(dayFirst ? Kind.DAY_FIRST : Kind.MONTH_FIRST);
      formats.add(dayFirst ? Spellings.DAY_FIRST : Spellings.MONTH_FIRST);
    }
    if (kinds.contains(Kind.PLAIN_DATE)) {
      formats.addAll(Spellings.PLAIN_DATES);
    }
    return formats;
  }

  // Else 01/02/2024 would be read as the option says, and 13/02/2024 beside it the other way round.
  private void checkAgreesWithOption(Kind order) throws SQLException {
    if (options.dateFormat() != null && kinds.contains(Kind.PLAIN_DATE)) {
      throw ambiguity(order, "does not fit --date-format. Correct the format");
    }
  }

  private InputException ambiguity(Kind kind, String problem) throws SQLException {
    Place place = places.stream().filter(each -> each.has(kind)).findFirst().orElseThrow();
    return ambiguity(place, Set.of(kind), problem);
  }

  private InputException ambiguity(Place place, Set<Kind> of, String problem) throws SQLException {
    return new InputException(
        "In column %s of %s, \"%s\" %s, or keep the text with --schema \"%s\"."
            .formatted(
                name,
                place.survey.file().path(),
                place.survey.example(place.index, of),
                problem,
                new DataType.Member(name, Simple.STRING)));
  }

  /** Text loses nothing, but whoever expects numbers should hear why they got text. */
  private void warnOfStrays() throws SQLException {
    for (Place place : places) {
      Tally tally = place.tally();
      long strays = tally.count(Kind.TEXT);
      if (tally.looksTyped() && (strays > 0 || places.size() == 1)) {
        Set<Kind> odd = strays > 0 ? Set.of(Kind.TEXT) : Set.of(rarest(tally));
        LOG.warn(
            "Column {} of {} is read as text, because \"{}\" is unlike its other values.",
            name,
            place.survey.file().path(),
            place.survey.example(place.index, odd));
        return;
      }
    }
  }

  private Kind rarest(Tally tally) {
    return Collections.min(kinds, Comparator.comparingLong(tally::count));
  }
}
