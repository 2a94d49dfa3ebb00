.. _trace_input:

Location traces
---------------

A trace has a row for each event, in any order. An array holds seconds, then any number
of coordinates in metres. In a table, these columns are read and others are ignored:

.. list-table::
   :header-rows: 1

   * - Role
     - Recognised
     - Otherwise set
   * - Time
     - As above, and numbers called ``t``, ``ts`` or ``tracked_at``
     - ``time_column``, ``time_unit``
   * - Position
     - Degrees in ``lat`` or ``latitude`` with ``lon``, ``lng``, ``long`` or
       ``longitude``; else a GeoDataFrame's points, in its CRS; else metres in ``x`` and
       ``y``; else degrees under longer names, such as ``gps_lat``
     - ``position_columns``, ``units``
   * - Trace
     - ``id``, ``uid``, ``user_id`` or ``trajectory``; else ``user``, ``device``,
       ``participant``, ``imei``, ``mmsi``, ``individual-local-identifier``, or the id of
       a device or its carrier, such as ``device_id``, ``vehicle_id`` or ``animal_id``.
       With none, the table is one trace.
     - ``id_column``, which may be a list
   * - Accuracy, in metres
     - ``accuracy``, ``horizontal_accuracy``, ``location_accuracy``, ``gps_accuracy``,
       ``h_accuracy``, ``hacc``, ``acc_m`` or ``accuracy_m``
     - ``accuracy_column``

``fit`` notes its choices in attributes with the parameters' names, such as
``id_column_``. A later table that lacks one of those columns is searched afresh.

Times may repeat. A row with no time, position or id is labelled as travel, and a warning
counts such rows. Names say which coordinate is the latitude; if they do not, it comes
first. Centres are given as ``lat`` and ``lon`` in degrees for degrees, radians and points
with a CRS, and otherwise under the input's names and in its units.

These are refused until a parameter says what is meant:

.. list-table::
   :header-rows: 1

   * - The table shows
     - Set
   * - Several devices in one trace. A spare column's values take turns in time and mark
       different places, equal times or separate blocks of rows, or each new value begins
       with an impossible jump; or about half of a trace's steps go to and fro, or are
       impossibly fast.
     - ``id_column``. If it is one device, name the id that you have, or ``None``.
   * - An id that differs on every row
     - ``id_column``
   * - Degrees that all lie where radians would, in the Gulf of Guinea, or ``x`` and ``y``
       that move by so little that they look like degrees or kilometres
     - ``units``
   * - Elapsed seconds that are hours apart or hundredths apart, or that make most travel
       faster than 180 km/h, as minutes do; or the digits of a clock with no date
     - ``time_unit``
   * - Times that nearly all repeat, as ids or bare dates do
     - ``time_column``
