"""Lost Cities' part of the report."""
