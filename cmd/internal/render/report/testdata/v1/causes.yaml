version: 1
causes:
  "sieve <script>alert(1)</script>":
    loading.dash* loading.bom: It splits the file at <b>dashes</b>.
    loading.plain: This one passes, so it is not shown.
