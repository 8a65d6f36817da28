@echo off
rem Finds Python, and leaves the rest to scripts\start.py. Line endings must stay CRLF.
setlocal
title racecrawl
pushd "%~dp0"
if not exist scripts\start.py goto not_unpacked

set "FOUND="
call :try py -3
call :try python
rem The installer leaves Python off the PATH unless it is asked.
for /d %%D in ("%LocalAppData%\Programs\Python\Python3*") do call :try "%%~D\python.exe"
for /d %%D in ("%ProgramFiles%\Python3*") do call :try "%%~D\python.exe"
if not defined FOUND goto no_python

call %FOUND% scripts\start.py %*
if "%errorlevel%"=="0" exit /b 0
pause
exit /b 1

rem Only running it tells a real Python from an old one, or from the Microsoft Store's placeholder.
:try
if defined FOUND exit /b
call %* -c "import sys; sys.exit(sys.version_info < (3, 11) or sys.maxsize < 2**32)" >nul 2>nul
if "%errorlevel%"=="0" set FOUND=%*
exit /b

:no_python
chcp 65001 >nul
type scripts\no-python.txt
pause
exit /b 1

:not_unpacked
chcp 65001 >nul
echo Unpack the whole ZIP file first, then double-click start.bat in the unpacked folder.
echo 请先解压整个压缩包，再双击解压后文件夹里的 start.bat
pause
exit /b 1
