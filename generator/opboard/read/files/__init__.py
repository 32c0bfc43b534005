"""Find the files of the input and open them: folders, archives and the manifest."""
