name: sorter
description: Sorts seeds.
instructions: Sort the seeds by size.
